// One driver's style, traces and heat map, with any lap against any other.

import { chart, chartKey } from "./charts.js";
import { el, picker, svg, table } from "./dom.js";
import { FRAMES_PER_SECOND, UNITS, clock, signed, spaced } from "./format.js";
import { extent, ramp, range } from "./maths.js";

const RIVAL = "#8fa0b8";
const POINTS = 400;

/** Return a car's channel, or null where it has no data. A chart leaves a gap there. */
export const known = (car, channel) => (car.hidden ? null : car[channel]);

export class Telemetry {
  heat = "speed_mps";

  constructor(raceData, stage) {
    Object.assign(this, { raceData, stage, pageData: raceData.pageData });
  }

  content() {
    const { pageData, stage } = this;
    const car = stage.followed;
    if (this.own?.car !== car) this.#chooseLaps(car);
    const drivers = pageData.laps.map((_, index) => [index, pageData.scene.cars[index].name]);
    const [style, why] = pageData.styles[car] ?? [];
    return [
      el(
        ".pickers",
        picker("Driver", drivers, car, (one) => stage.follow(one)),
        this.#lapPicker("own"),
      ),
      style && el(".verdict", el("small", "Driving style"), el("b", spaced(style)), el("p", why)),
      this.own.lap ? this.#byDistance(drivers) : this.#byTime(),
      this.#heatMap(),
    ];
  }

  #lapsOf(car) {
    return this.pageData.laps[car]
      .filter(({ lap }) => this.raceData.lapTrace(car, lap))
      .map((lap) => ({ ...lap, car }));
  }

  #chooseLaps(car) {
    const best = (laps) => laps.sort((a, b) => b.valid - a.valid || a.lap_ms - b.lap_ms)[0];
    this.own = best(this.#lapsOf(car)) ?? { car };
    const all = range(this.pageData.laps.length).flatMap((other) => this.#lapsOf(other));
    this.rival = best(all.filter((one) => one.car !== car || one.lap !== this.own.lap)) ?? this.own;
  }

  #pick(name, value) {
    this[name] = value;
    this.stage.refresh();
  }

  #lapPicker(whose) {
    const laps = this.#lapsOf(this[whose].car);
    const options = laps.map((one) => [one, `Lap ${one.lap}, ${clock(one.lap_ms)}`]);
    const chosen = laps.find(({ lap }) => lap === this[whose].lap);
    return (
      laps.length > 0 &&
      picker(whose === "own" ? "Lap" : "Lap to compare", options, chosen, (one) =>
        this.#pick(whose, one),
      )
    );
  }

  #byDistance(drivers) {
    const { own, rival, stage } = this;
    const traces = [rival, own].map(({ car, lap }) => this.raceData.lapTrace(car, lap));
    const colours = [RIVAL, stage.colours[own.car]];
    const placed = (values) =>
      values.map((value, at) => [(at * stage.road.length_m) / (values.length - 1), value]);
    const gained = traces[0].time_ms.map((timeMs, at) => (timeMs - traces[1].time_ms[at]) / 1000);
    const name = ({ car, lap }) => `${drivers[car][1]}, lap ${lap}`;
    const splits = ({ sectors, lap_ms }) => [...sectors.map(([, timeMs]) => timeMs), lap_ms];
    const rows = splits(own).map((timeMs, at) => {
      const other = splits(rival)[at];
      return [
        at < own.sectors.length ? `Sector ${at + 1}` : "Lap",
        clock(timeMs),
        clock(other),
        signed(timeMs - other),
      ];
    });
    const rivals = drivers.filter(([car]) => this.#lapsOf(car).length);
    const pickRival = (car) => this.#pick("rival", this.#lapsOf(car)[0]);
    return [
      el("h3", "Against"),
      el(
        ".pickers",
        picker("Driver to compare", rivals, rival.car, pickRival),
        this.#lapPicker("rival"),
      ),
      table(["", "This lap", "Against", "Difference"], rows),
      chartKey([
        [name(own), colours[1]],
        [name(rival), RIVAL],
      ]),
      chart("Time gained in seconds, by metres into the lap", [
        { points: placed(gained), colour: "#2ee07a" },
      ]),
      inputCharts(stage.hud.units, this.raceData.traces, (channel) =>
        traces.map((trace, at) => ({ points: placed(trace[channel]), colour: colours[at] })),
      ),
    ];
  }

  #samples() {
    const { own, raceData } = this;
    const began = own.lap ? own.frame - (own.lap_ms * FRAMES_PER_SECOND) / 1000 : 0;
    const frames = range(POINTS + 1).map(
      (at) => began + (at * ((own.frame ?? raceData.lastFrame) - began)) / POINTS,
    );
    return frames.map((frame) => Object.assign(raceData.carAt(own.car, frame), { frame }));
  }

  #byTime() {
    const [samples, colour] = [this.#samples(), this.stage.colours[this.own.car]];
    const over = (channel) => [
      { points: samples.map((one) => [one.frame / FRAMES_PER_SECOND, known(one, channel)]), colour },
    ];
    return [
      el("p.note", "No complete lap, so these run over the whole race, in seconds."),
      inputCharts(this.stage.hud.units, this.raceData.cars, over),
    ];
  }

  #heatMap() {
    const { road, hud } = this.stage;
    const samples = this.#samples();
    const { x, y, width, height } = road.bounds(0);
    const isSpeed = this.heat === "speed_mps";
    const [low, high] = isSpeed ? extent(samples.map((one) => one.speed_mps)) : [0, 1];
    const stroke = (points, colour, size) =>
      svg("path", {
        d: `M${points.map((p) => `${p.x_m} ${-p.y_m}`).join("L")}`,
        stroke: colour,
        "stroke-width": size,
      });
    const steps = samples
      .slice(1)
      .map((one, at) =>
        !one.hidden && !samples[at].hidden && stroke(
          [samples[at], one],
          `hsl(${240 - 240 * ramp(one[this.heat], low, high + 1e-6)} 90% 58%)`,
          5,
        ),
      );
    const centre = road.x_m.map((x_m, at) => ({ x_m, y_m: road.y_m[at] }));
    const viewBox = [x - 0.53 * width, -y - 0.53 * height, 1.06 * width, 1.06 * height].join(" ");
    const channels = [
      ["speed_mps", "Speed"],
      ["throttle", "Throttle"],
      ["brake", "Brake"],
    ].filter(([channel]) => channel in this.raceData.cars);
    const label = (value) =>
      isSpeed ? `${Math.round(value * UNITS[hud.units])} ${hud.units}` : `${100 * value}%`;
    return [
      el("h3", "Heat map"),
      el(
        ".pickers",
        picker("Heat map of", channels, this.heat, (channel) => this.#pick("heat", channel)),
      ),
      svg(
        "svg",
        { class: "heat", viewBox },
        road.arena ? null : stroke(centre, "#2b3340", 11),
        steps,
      ),
      el(".scale", el("span", label(low)), el("i"), el("span", label(high))),
    ];
  }
}

/** Chart the speed and each input that `columns` has. `seriesOf(channel)` gives the lines. */
export function inputCharts(units, columns, seriesOf, options = {}) {
  const scaled = (channel, factor) =>
    seriesOf(channel).map((one) => ({
      ...one,
      points: one.points.map(([x, y]) => [x, y == null ? null : y * factor]),
    }));
  return [
    ["speed_mps", `Speed, ${units}`, UNITS[units], { height: 130 }],
    ["throttle", "Throttle, %", 100, { height: 76, ySpan: [0, 100] }],
    ["brake", "Brake, %", 100, { height: 76, ySpan: [0, 100] }],
    ["steer", "Steering, % to the right", 100, { height: 96 }],
  ]
    .filter(([channel]) => channel in columns)
    .map(([channel, title, factor, size]) =>
      chart(title, scaled(channel, factor), { ...size, ...options }),
    );
}
