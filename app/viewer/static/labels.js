// Name tags, in screen pixels. A tag that would cover a more important one is left out.

const HEIGHT_PX = 19;
const MOST_WIDTH_PX = 150;

/** Each tag has `x`, `y`, `text`, `colour` and `bold`. The most important come first. */
export function paintLabels(pen, tags) {
  const placed = [];
  pen.font = "600 12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  for (const { x, y, text, colour, bold } of tags) {
    const width = Math.min(pen.measureText(text).width, MOST_WIDTH_PX) + 15;
    const [left, top] = [Math.round(x - width / 2), Math.round(y - HEIGHT_PX)];
    const covers = (other) =>
      Math.abs(other.top - top) <= HEIGHT_PX && Math.abs(other.x - x) < (other.width + width) / 2 + 2;
    if (placed.some(covers)) continue;
    placed.push({ x, top, width });
    pen.fillStyle = bold ? "#f4f6fa" : "#0b0f16dd";
    pen.fillRect(left, top, width, HEIGHT_PX);
    pen.fillStyle = colour;
    pen.fillRect(left, top, 4, HEIGHT_PX);
    pen.fillStyle = bold ? "#0b0f16" : "#f4f6fa";
    pen.fillText(text, left + 9, top + HEIGHT_PX / 2 + 1, MOST_WIDTH_PX);
  }
}
