// The replay's clock.

import { FRAMES_PER_SECOND } from "./format.js";
import { clamp } from "./maths.js";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const LONGEST_TICK_MS = 250;

export class Player {
  frame = 0;
  speed = 1;
  playing = false;
  /** Where playing stops by itself, as at the end of an incident. */
  stopAt = null;

  constructor(lastFrame, onTick) {
    Object.assign(this, { lastFrame, onTick });
  }

  seek(frame) {
    this.frame = clamp(frame, 0, this.lastFrame);
    this.stopAt = null;
    this.onTick();
  }

  step(frames) {
    this.pause();
    this.seek(this.frame + frames);
  }

  setSpeed(speed) {
    this.speed = speed ?? this.speed;
    this.onTick();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.playing = false;
    this.seek(Math.floor(this.frame));
  }

  play(stopAt = null) {
    cancelAnimationFrame(this.request);
    if (this.frame >= this.lastFrame) this.frame = 0;
    Object.assign(this, { playing: true, stopAt });
    let before = performance.now();
    const tick = (now) => {
      const seconds = clamp(now - before, 0, LONGEST_TICK_MS) / 1000;
      const end = Math.min(this.stopAt ?? Infinity, this.lastFrame);
      before = now;
      this.frame = Math.min(this.frame + seconds * FRAMES_PER_SECOND * this.speed, end);
      if (this.frame >= end) return this.pause();
      this.request = requestAnimationFrame(tick);
      this.onTick();
    };
    tick(before);
  }
}
