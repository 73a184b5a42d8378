// Paints the ground on a canvas, and caches it.

const MOST_DEVICE_RATIO = 2;

export const deviceRatio = () => Math.min(devicePixelRatio, MOST_DEVICE_RATIO);

/** Everything under the cars that never moves. While the view is still, it comes from a cache. */
export class Ground {
  cache = document.createElement("canvas");

  /** `paint` gets a pen in the view's metres, over a colour that `backdrop` gives, if any. */
  constructor(paint, backdrop = null) {
    Object.assign(this, { paint, backdrop });
  }

  /** Paint the ground and return the pen. It draws in metres, and after `restore` in pixels. */
  penFor(canvas, view) {
    const ratio = deviceRatio();
    const key = String([...view.matrix, view.width, view.height, ratio]);
    const pen = this.#sized(canvas, view, ratio);
    if (key !== this.lastKey) this.#repaint(pen, view, ratio);
    else {
      if (key !== this.cacheKey) this.#repaint(this.#sized(this.cache, view, ratio), view, ratio);
      this.cacheKey = key;
      if (!this.backdrop) pen.clearRect(0, 0, canvas.width, canvas.height);
      pen.drawImage(this.cache, 0, 0);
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

  #repaint(pen, view, ratio) {
    pen.save();
    if (this.backdrop) pen.fillStyle = this.backdrop(view);
    pen[this.backdrop ? "fillRect" : "clearRect"](0, 0, pen.canvas.width, pen.canvas.height);
    pen.scale(ratio, ratio);
    pen.transform(...view.matrix);
    this.paint(pen, view);
    pen.restore();
  }
}
