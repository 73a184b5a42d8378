// Lays the ground on a canvas.

const MOST_DEVICE_RATIO = 2;

export const deviceRatio = () => Math.min(devicePixelRatio, MOST_DEVICE_RATIO);

/** What stands still under the cars. While the view does too, it is copied and not painted. */
export class Ground {
  kept = document.createElement("canvas");

  /** `paint` gets a pen in the view's metres, over a colour that `backdrop` gives, if any. */
  constructor(paint, backdrop = null) {
    Object.assign(this, { paint, backdrop });
  }

  /** The canvas's pen, with the ground laid. It draws in metres, and once restored in pixels. */
  penFor(canvas, view) {
    const ratio = deviceRatio();
    const key = String([...view.matrix, view.width, view.height, ratio]);
    const pen = this.#sized(canvas, view, ratio);
    if (key !== this.lastKey) this.#lay(pen, view, ratio);
    else {
      if (key !== this.keptKey) this.#lay(this.#sized(this.kept, view, ratio), view, ratio);
      this.keptKey = key;
      if (!this.backdrop) pen.clearRect(0, 0, canvas.width, canvas.height);
      pen.drawImage(this.kept, 0, 0);
    }
    this.lastKey = key;
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.save();
    pen.transform(...view.matrix);
    return pen;
  }

  #sized(canvas, view, ratio) {
    const [width, height] = [view.width, view.height].map((size) => Math.round(size * ratio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d", { alpha: !this.backdrop });
    pen.resetTransform();
    return pen;
  }

  #lay(pen, view, ratio) {
    pen.save();
    if (this.backdrop) pen.fillStyle = this.backdrop(view);
    pen[this.backdrop ? "fillRect" : "clearRect"](0, 0, pen.canvas.width, pen.canvas.height);
    pen.scale(ratio, ratio);
    pen.transform(...view.matrix);
    this.paint(pen, view);
    pen.restore();
  }
}
