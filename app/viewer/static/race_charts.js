// The whole field, lap by lap, as far as the record supports it.

import { chart } from "./charts.js";
import { el } from "./dom.js";
import { clock, shortNames } from "./format.js";

export function raceCharts({ laps, notes, scene }, { colours, followed }) {
  const codes = shortNames(scene.cars);
  const series = (valueOf) =>
    laps.map((own, car) => ({
      points: own.map((lap) => [lap.lap, valueOf(lap)]).filter(([, value]) => value != null),
      colour: colours[car],
      dashed: colours.indexOf(colours[car]) < car,
      label: codes[car],
      faint: laps.length > 10 && car !== followed,
    }));
  const sorted = (name) =>
    laps
      .flat()
      .map((lap) => lap[name])
      .filter((ms) => ms != null)
      .sort((a, b) => a - b);
  const [gaps, times] = [sorted("gap_ms"), sorted("lap_ms")];
  // A stoppage or a long repair would flatten every other line, so the scale leaves out the worst.
  const most = (values, share) => values[Math.ceil(share * (values.length - 1))] / 1000;
  const inSeconds = (name) => series((lap) => (lap[name] == null ? null : lap[name] / 1000));
  const height = Math.max(150, Math.min(laps.length, 40) * 12 + 30);
  const slowest = Math.max(Math.min(most(times, 0.97), 1.4 * most(times, 0.5)), most(times, 0) + 1);
  return [
    notes.map((note) => el("p.note", note)),
    gaps.length > 0 && [
      chart(
        "Position, by lap",
        series((lap) => lap.position),
        { height, downward: true, whole: true },
      ),
      chart("Gap to the leader in seconds, by lap", inSeconds("gap_ms"), {
        height: 220,
        ySpan: [Math.max(most(gaps, 0.99), 1), 0],
        whole: true,
      }),
    ],
    times.length > 0 &&
      chart("Lap time, by lap", inSeconds("lap_ms"), {
        height: 200,
        ySpan: [most(times, 0), slowest],
        whole: true,
        yText: (seconds) => clock(seconds * 1000, 0),
      }),
    !times.length &&
      !notes.length &&
      el("p.note", "No lap was completed, so there is nothing to chart."),
  ];
}
