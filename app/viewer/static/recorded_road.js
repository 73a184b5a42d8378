// Paints the road of a recorded race. It has no kerbs, walls or boxes, because none was measured.

const TARMAC = "#34373e";
const HAZE_WIDTHS_M = [30, 26, 22, 18, 14, 10, 6];
const DASH_M = 5;

/** Real edges get lines. Without them the road fades out, around the line that the cars drove. */
export class RecordedRoad {
  constructor(road, { edges_known }, centreLine) {
    this.centreLine = centreLine;
    const sides = [-1, 1].map((side) => (at) => road.edge(at, side));
    this.edges = edges_known ? sides.map((edge) => road.line(0, road.stations, edge)) : [];
    this.surface = edges_known && road.band(0, road.stations, ...sides);
    this.lines = new Path2D();
    for (const at of [0, road.length_m].map((alongM) => road.stationAt(alongM))) {
      this.lines.moveTo(...road.point(at, edges_known ? road.edge(at, -1) : -12));
      this.lines.lineTo(...road.point(at, edges_known ? road.edge(at, 1) : 12));
    }
  }

  paint(pen, { scale }) {
    const stroke = (path, colour, widthM) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: widthM, lineJoin: "round" });
      pen.stroke(path);
    };
    if (this.surface) {
      pen.fillStyle = TARMAC;
      pen.fill(this.surface);
      for (const edge of this.edges) stroke(edge, "#e9edf2", Math.max(0.22, 0.7 / scale));
    } else for (const widthM of HAZE_WIDTHS_M) stroke(this.centreLine, "#8fa0b80c", widthM);
    // The dashes also show how fast a followed car moves.
    pen.setLineDash([DASH_M, DASH_M]);
    stroke(this.centreLine, "#8fa0b855", 1 / scale);
    pen.setLineDash([]);
    stroke(this.lines, "#ff3b4e", 2 / scale);
  }
}
