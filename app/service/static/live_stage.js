// Turns the server's frames into snapshots for the viewer's stage, which does all the drawing.

import { cameraAfter } from "../viewer/camera.js";
import { el } from "../viewer/dom.js";
import { PAST_EVERY_FRAMES, PAST_STEPS } from "../viewer/effects.js";
import { range } from "../viewer/maths.js";
import { Speaker } from "../viewer/speaker.js";
import { Stage } from "../viewer/stage.js";
import { promptFor } from "./prompts.js";
import { Tween } from "./tween.js";

const MOMENT_LASTS_FRAMES = 240;
const LINE_STATIONS = 40;
// Wider than a spectator's, so that a bend is in view before its braking point.
const DRIVERS_ZOOM = 0.6;

export class LiveStage {
  past = [];
  missesBefore = 0;

  /** `car` is null for a spectator. */
  constructor(scene, car) {
    Object.assign(this, { scene, car, stage: new Stage(scene), speaker: new Speaker(scene) });
    this.prompt = el(".prompt", { hidden: true, role: "status" });
    this.element = this.stage.element;
    this.element.append(this.prompt);
    this.stage.followed = car ?? 0;
    if (car == null) this.tween = new Tween();
    else this.#cutTo("chase");
  }

  nextCamera() {
    this.#cutTo(cameraAfter(this.stage.camera.kind));
  }

  #cutTo(camera) {
    this.stage.cutTo(camera);
    if (this.car != null && camera !== "overview") this.stage.zoomBy(DRIVERS_ZOOM);
  }

  /** Take a frame message. They can outrun the screen, so only the newest is drawn. */
  take({ frame, picture, board, view }) {
    const channels = Object.entries(picture.cars);
    const cars = this.scene.cars.map((_, car) => Object.fromEntries(channels.map(([name, all]) => [name, all[car] ?? all])));
    if (view?.pit_stop && !view.pit_stop.judged) this.missesBefore = view.pit_stop.misses;
    Object.assign(this, { timing: board ?? this.timing, view, latest: { ...picture, frame, cars } });
    this.tween?.add(this.latest);
    this.#askToDraw();
  }

  #askToDraw() {
    this.asked ??= requestAnimationFrame((nowMs) => this.#draw(nowMs));
  }

  #draw(nowMs) {
    const { view, tween } = this;
    const picture = tween ? tween.after(nowMs - (this.drawnMs ?? nowMs)) : this.latest;
    const { frame, cars } = picture;
    Object.assign(this, { asked: null, drawnMs: nowMs });
    if (tween && !tween.waiting) this.#askToDraw();
    if (frame >= (this.past[0]?.frame ?? -Infinity) + PAST_EVERY_FRAMES) {
      this.past = [{ frame, cars }, ...this.past.slice(0, PAST_STEPS - 1)];
    }
    const { tower, laps, moments } = this.timing;
    const recent = moments.filter((moment) => moment.frame > frame - MOMENT_LASTS_FRAMES);
    const ghosts = [{ car: this.car ?? 0, pose: picture.ghost, path: this.#racingLine(view) }];
    const snapshot = { frame, ended: false, cars, world: picture.world, tower, laps, past: this.past, moments: recent, ghosts };
    this.stage.show(snapshot);
    this.speaker.play(snapshot, this.stage.followed, true);
    this.#showPrompt(view && promptFor(view, this.scene, this.missesBefore));
  }

  #racingLine(view) {
    const { road } = this.stage;
    if (view?.racing_line_offset_m == null || road.arena) return [];
    const here = Math.ceil(road.stationAt(view.along_m)) + 1;
    const ahead = range(LINE_STATIONS).map((step) => here + step).filter((at) => road.closed || at < road.stations);
    return ahead.map((at) => road.point(at, this.scene.racing_line_m[(at + road.stations) % road.stations]));
  }

  #showPrompt(prompt) {
    if (this.shownPrompt === String(prompt)) return;
    this.shownPrompt = String(prompt);
    const [tone, words, small] = prompt ?? [];
    Object.assign(this.prompt, { hidden: !prompt, className: `prompt ${tone}` });
    this.prompt.replaceChildren(words ?? "", el("small", small));
  }
}
