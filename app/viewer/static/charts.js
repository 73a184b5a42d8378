// A line chart in SVG.

import { el, svg } from "./dom.js";
import { clamp, extent, range } from "./maths.js";

const WIDTH = 420;
const MARGIN = { left: 38, top: 8, bottom: 18 };

/** Return about `count` round values that span a range. */
function ticks([one, other], count, least) {
  const [low, high] = [Math.min(one, other), Math.max(one, other)];
  const rough = Math.max((high - low) / count, least);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((n) =>
    Number(((first + n) * step).toPrecision(9)),
  );
}

function spanOf(values) {
  const [low, high] = extent(values);
  return high > low ? [low, high] : [low - 1, low + 1];
}

/** Split a series where a y is null. */
function unbroken(series) {
  const runs = [[]];
  for (const point of series.points) point[1] == null ? runs.push([]) : runs.at(-1).push(point);
  return runs.filter((points) => points.length).map((points) => ({ ...series, points }));
}

/**
 * Draw a line chart.
 * A series has `points` as [x, y], a `colour`, and perhaps a `label`, `faint` or `dashed`.
 * `ySpan` runs from the bottom to the top. `rule` is an x to mark, and `whole` keeps ticks whole.
 */
export function chart(
  title,
  series,
  { height = 110, ySpan, downward, rule, whole, yText = String } = {},
) {
  const drawn = series.flatMap(unbroken);
  if (!drawn.length) return el("p.note", `${title}: no data.`);
  const xs = spanOf(drawn.flatMap(({ points }) => points.map(([x]) => x)));
  const ys = ySpan ?? spanOf(drawn.flatMap(({ points }) => points.map(([, y]) => y)));
  if (downward) ys.reverse();
  const [right, bottom] = [
    WIDTH - (drawn.some(({ label }) => label) ? 36 : 10),
    height - MARGIN.bottom,
  ];
  const across = (x) => MARGIN.left + ((x - xs[0]) / (xs[1] - xs[0])) * (right - MARGIN.left);
  const up = (y) => bottom - clamp((y - ys[0]) / (ys[1] - ys[0]), 0, 1) * (bottom - MARGIN.top);
  const text = (x, y, anchor, words, fill) =>
    svg("text", { x, y, "text-anchor": anchor, style: fill && `fill: ${fill}` }, words);
  const labelled = [];
  const line = ({ points, colour, label, faint, dashed }) => {
    const places = points.map(([x, y]) => [across(x), up(y)]);
    const d = `M${[places[0], ...places].map((place) => place.map((at) => at.toFixed(1))).join("L")}`;
    const [x, y] = places.at(-1);
    const free =
      label && !labelled.some(([left, top]) => Math.abs(left - x) < 26 && Math.abs(top - y) < 9);
    if (free) labelled.push([x, y]);
    const stroke = svg("path", {
      d,
      stroke: colour,
      "stroke-dasharray": dashed && "5 4",
      class: faint ? "series faint" : "series",
    });
    return [stroke, free && text(x + 4, y + 3, "start", label, colour)];
  };
  const least = whole ? 1 : 1e-3;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": title },
    ticks(ys, height / 34, least).map((y) => [
      svg("path", { class: "grid", d: `M${MARGIN.left} ${up(y)}H${right}` }),
      text(MARGIN.left - 5, up(y) + 3, "end", yText(y)),
    ]),
    ticks(xs, 8, least).map((x) => text(across(x), height - 4, "middle", String(x))),
    rule != null && svg("path", { class: "rule", d: `M${across(rule)} ${MARGIN.top}V${bottom}` }),
    drawn.map(line),
  );
  return el("figure.chart", el("figcaption", title), picture);
}

export function chartKey(entries) {
  return el(
    "p.key",
    entries.map(([name, colour]) => el("span", { style: `--livery: ${colour}` }, name)),
  );
}
