// Paints one car from above. Its own axes run from -1 to 1: x to the nose, and y to its left.

const TYRE = "#0c0d10";
const GLASS = "#131a26";

/** Make a symmetric shape from the `x,y` points of its left half. */
const mirrored = (left) => {
  const right = left.replaceAll(",", ",-").split(" ").reverse().join(" ");
  return new Path2D(`M${left} ${right}Z`);
};
/** Make a rectangle on the car's left, and its mirror image on the right. */
const pair = (x, y, length, width) =>
  new Path2D([y, -y - width].map((at) => `M${x} ${at}h${length}v${width}h${-length}Z`).join(""));

/** Each part is a path and its colour, where null is the livery. The first is the outline. */
const SHAPES = {
  car: [
    [mirrored("1,0.5 0.93,0.82 0.7,1 0.35,1 0,0.92 -0.4,1 -0.88,1 -1,0.78"), null],
    [mirrored("0.98,0.16 -0.98,0.16"), "#ffffff70"],
    [mirrored("0.44,0.35 0.36,0.74 -0.35,0.74 -0.62,0.55"), GLASS],
    [mirrored("0.14,0.58 -0.38,0.58"), null],
    [mirrored("-0.86,0.98 -1,0.98"), "#171a20"],
    [pair(0.83, 0.42, 0.1, 0.34), "#fff8d8"],
  ],
  formula: [
    [mirrored("0.98,0.1 0.3,0.26 0.15,0.72 -0.25,0.68 -0.62,0.24 -0.9,0.18"), null],
    [pair(0.42, 0.62, 0.26, 0.38), TYRE],
    [pair(-0.78, 0.56, 0.29, 0.44), TYRE],
    [pair(0.53, 0.15, 0.04, 0.5), TYRE],
    [mirrored("1,0.3 0.92,0.95 0.8,0.95 0.84,0.1"), null],
    [mirrored("-0.84,0.58 -1,0.58"), "#e9edf2"],
    [mirrored("0.24,0.1 0.12,0.2 -0.12,0.18"), GLASS],
  ],
  bike: [
    [mirrored("0.8,0.3 0.4,0.85 -0.1,0.6 -0.8,0.3"), null],
    [mirrored("1,0.2 0.78,0.2"), TYRE],
    [mirrored("-0.75,0.25 -1,0.25"), TYRE],
    [mirrored("0.3,1 0.1,0.9 -0.45,0.45"), GLASS],
    [mirrored("0.38,0.25 0.25,0.42 0.08,0.25"), "#ffffff"],
  ],
  craft: [
    [mirrored("1,0.05 0.1,0.5 -0.5,1 -1,1 -0.78,0.3"), null],
    [mirrored("0.4,0.06 0,0.24 -0.4,0.18"), GLASS],
    [pair(-1, 0.5, 0.45, 0.34), "#bff3ff"],
  ],
};
const BRAKE_LIGHTS = pair(-1.03, 0.3, 0.1, 0.55);
const BEACONS = [new Path2D("M-.2 0h.2v.7h-.2Z"), new Path2D("M-.2 0h.2v-.7h-.2Z")];

function inCarAxes(pen, car, body, size, paint) {
  pen.save();
  pen.translate(car.x_m, car.y_m);
  pen.rotate(car.heading_rad);
  pen.scale((size * body.length_m) / 2, (size * body.width_m) / 2);
  paint();
  pen.restore();
}

function fill(pen, path, colour) {
  pen.fillStyle = colour;
  pen.fill(path);
}

/** Paint a car and its shadow. `airborne`, from 0 to 1, lifts the car off the shadow. */
export function paintCar(pen, car, body, colour, { detail, airborne, frame }) {
  const parts = SHAPES[body.shape];
  const [[outline]] = parts;
  const dropM = 0.22 + 2.5 * airborne;
  const shadow = { x_m: car.x_m + dropM, y_m: car.y_m - dropM, heading_rad: car.heading_rad };
  inCarAxes(pen, shadow, body, 1.03, () => fill(pen, outline, "#00000066"));
  inCarAxes(pen, car, body, 1 + 0.3 * airborne, () => {
    if (car.retired || car.wrecked || car.ghosted) pen.globalAlpha = 0.55;
    for (const [path, own] of detail === "full" ? parts : parts.slice(0, 3))
      fill(pen, path, own ?? colour);
    if (car.brake > 0.05 && body.shape === "car") fill(pen, BRAKE_LIGHTS, "#ff2a2a");
    const flash = (frame >> 3) & 1;
    if (body.role === "cop" && !body.subdued) fill(pen, BEACONS[flash], flash ? "#ff2a2a" : "#2a6bff");
  });
}

export function paintGhost(pen, car, body, colour) {
  inCarAxes(pen, car, body, 1, () => {
    const [[outline]] = SHAPES[body.shape];
    Object.assign(pen, { globalAlpha: 0.35, strokeStyle: "#ffffff", lineWidth: 0.09 });
    fill(pen, outline, colour);
    pen.globalAlpha = 1;
    pen.setLineDash([0.22, 0.14]);
    pen.stroke(outline);
  });
}

/** Paint a car as a dot. It has a nose, unless the way that it points is unknown. */
export function paintMarker(pen, car, colour, radiusM, hasNose) {
  const { x_m: x, y_m: y, heading_rad: heading } = car;
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#0b0f16", lineWidth: radiusM / 4 });
  pen.globalAlpha = car.retired ? 0.45 : 1;
  pen.beginPath();
  if (hasNose) {
    pen.arc(x, y, radiusM, heading + 0.9, heading - 0.9);
    pen.lineTo(x + 1.7 * radiusM * Math.cos(heading), y + 1.7 * radiusM * Math.sin(heading));
  } else pen.arc(x, y, radiusM, 0, 2 * Math.PI);
  pen.closePath();
  pen.fill();
  pen.stroke();
  pen.globalAlpha = 1;
}
