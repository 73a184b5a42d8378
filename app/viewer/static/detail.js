// Level of detail. It changes what is drawn of a car, and never where the car is.

const REDUCED_BEHIND_M = 200;
const SMALLEST_CAR_PX = 14;

/** Return whether a race's positions are too rough for outlines, which would show false contacts. */
export const onlyDots = ({ recording }) => Boolean(recording) && recording.grade !== "fine";

/** `full` has effects and bodywork, `reduced` is a plain shape, and `pose` is a moving dot. */
export function levelOfDetail({ behindM, onScreen, lengthPx, dots = false }) {
  if (dots) return "pose";
  if (!onScreen) return "reduced";
  if (lengthPx < SMALLEST_CAR_PX) return "pose";
  return behindM > REDUCED_BEHIND_M ? "reduced" : "full";
}

/** Return the distance by road, whatever lap each car is on. `lapM` is 0 on an open road. */
export function distanceBehindM(car, followed, lapM) {
  const behindM = followed.progress_m - car.progress_m;
  return lapM ? behindM - Math.round(behindM / lapM) * lapM : behindM;
}
