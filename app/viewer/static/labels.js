// Name tags, in screen pixels. A tag that would cover a more important one is left out.

const HEIGHT_PX = 19;
const MOST_WIDTH_PX = 150;

/** A tag stands `clearPx` from its car at `x`, `y`. The most important come first. */
export function paintLabels(pen, tags) {
  const placed = [];
  pen.font = "600 12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  for (const { x, y, upright, clearPx, text, colour, bold } of tags) {
    const width = Math.min(pen.measureText(text).width, MOST_WIDTH_PX) + 15;
    const sides = [
      [x + clearPx, y - HEIGHT_PX / 2],
      [x - clearPx - width, y - HEIGHT_PX / 2],
    ];
    const ends = [
      [x - width / 2, y - clearPx - HEIGHT_PX],
      [x - width / 2, y + clearPx],
    ];
    const isFree = ([left, top]) =>
      placed.every(
        (other) =>
          Math.abs(other.top - top) > HEIGHT_PX || left > other.right || left + width < other.left,
      );
    const hidesNoCar = ([left, top]) =>
      !tags.some(
        (car) =>
          car.x > left &&
          car.x < left + width &&
          Math.abs(car.y - top - HEIGHT_PX / 2) < car.clearPx,
      );
    const free = (upright ? sides : ends).filter(isFree);
    const place = free.find(hidesNoCar) ?? free[0];
    if (!place) continue;
    const [left, top] = place.map(Math.round);
    placed.push({ left, top, right: left + width });
    pen.fillStyle = bold ? "#f4f6fa" : "#0b0f16dd";
    pen.fillRect(left, top, width, HEIGHT_PX);
    pen.fillStyle = colour;
    pen.fillRect(left, top, 4, HEIGHT_PX);
    pen.fillStyle = bold ? "#0b0f16" : "#f4f6fa";
    pen.fillText(text, left + 9, top + HEIGHT_PX / 2 + 1, MOST_WIDTH_PX);
  }
}
