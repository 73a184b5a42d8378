// Reads what `packing.py` wrote.

/** Return a typed array for each column, or null for a column that is all zeros. */
export async function unpack({ layout, bytes }) {
  const text = atob(bytes);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const columns = {};
  let start = 0;
  for (const column of layout) {
    columns[column.name] = column.width ? restored(planes.subarray(start), column) : null;
    start += column.count * column.width;
  }
  return columns;
}

function restored(planes, { count, width, differences, step }) {
  const values = new (step === 1 ? Int32Array : Float32Array)(count);
  let [rate, value] = [0, 0];
  for (let at = 0; at < count; at++) {
    let zigzag = 0;
    for (let plane = 0; plane < width; plane++) zigzag |= planes[plane * count + at] << (8 * plane);
    const change = (zigzag >>> 1) ^ -(zigzag & 1);
    rate = differences === 2 ? (rate + change) | 0 : change;
    value = (value + rate) | 0;
    values[at] = value * step;
  }
  return values;
}
