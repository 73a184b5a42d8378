// Name tags, in screen pixels. A tag that would cover a car or a more important tag is left out.

const HEIGHT_PX = 19;
const MOST_WIDTH_PX = 150;
const FONT = "600 12px system-ui, sans-serif";

/** Return each tag's place, `clearPx` from its car, or null. Give the most important first. */
export function placeLabels(tags, screenWidth) {
  const placed = [];
  return tags.map(({ x, y, upright, clearPx, width, bold }, own) => {
    const sides = [
      [x + clearPx, y - HEIGHT_PX / 2],
      [x - clearPx - width, y - HEIGHT_PX / 2],
    ];
    const ends = [
      [x - width / 2, y - clearPx - HEIGHT_PX],
      [x - width / 2, y + clearPx],
    ];
    const isFree = ([left, top]) =>
      left >= 0 &&
      left + width <= screenWidth &&
      placed.every(
        (other) =>
          Math.abs(other.top - top) > HEIGHT_PX || left > other.right || left + width < other.left,
      );
    const hidesNoCar = ([left, top]) =>
      tags.every(
        (car, index) =>
          index === own ||
          Math.abs(car.x - left - width / 2) > width / 2 + 0.6 * car.clearPx ||
          Math.abs(car.y - top - HEIGHT_PX / 2) > HEIGHT_PX / 2 + 0.9 * car.clearPx,
      );
    const free = (upright ? [...sides, ...ends] : [...ends, ...sides]).filter(isFree);
    const place = free.find(hidesNoCar) ?? (bold && free[0]);
    if (!place) return null;
    const [left, top] = place.map(Math.round);
    placed.push({ left, top, right: left + width });
    return [left, top];
  });
}

/** A cache of drawn tags. Setting a font in every frame would make the page restyle itself. */
export class Labels {
  pictures = new Map();

  paint(pen, tags, ratio) {
    const sized = tags.map((tag) => ({ ...tag, ...this.#pictureOf(tag, ratio) }));
    placeLabels(sized, pen.canvas.width / ratio).forEach((place, index) => {
      if (place) pen.drawImage(sized[index].picture, ...place, sized[index].width, HEIGHT_PX);
    });
  }

  #pictureOf({ text, colour, bold }, ratio) {
    const key = `${ratio} ${bold} ${colour} ${text}`;
    if (!this.pictures.has(key)) this.pictures.set(key, drawn(text, colour, bold, ratio));
    return this.pictures.get(key);
  }
}

function drawn(text, colour, bold, ratio) {
  const picture = document.createElement("canvas");
  const pen = picture.getContext("2d");
  pen.font = FONT;
  const width = Math.ceil(Math.min(pen.measureText(text).width, MOST_WIDTH_PX)) + 15;
  Object.assign(picture, {
    width: Math.round(width * ratio),
    height: Math.round(HEIGHT_PX * ratio),
  });
  pen.scale(ratio, ratio);
  pen.fillStyle = bold ? "#f4f6fa" : "#0b0f16dd";
  pen.fillRect(0, 0, width, HEIGHT_PX);
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 4, HEIGHT_PX);
  Object.assign(pen, {
    font: FONT,
    textBaseline: "middle",
    fillStyle: bold ? "#0b0f16" : "#f4f6fa",
  });
  pen.fillText(text, 9, HEIGHT_PX / 2 + 1, MOST_WIDTH_PX);
  return { picture, width };
}
