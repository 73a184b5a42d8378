// Times, speeds and names as people read them.

export const FRAMES_PER_SECOND = 60;
export const UNITS = { "km/h": 3.6, mph: 2.23694 };

/** Write a time as `9.050`, `1:23.456` or `1:02:03.456`, cut to `digits` decimals. */
export function clock(timeMs, digits = 3) {
  if (timeMs == null) return null;
  const ms = Math.abs(Math.round(timeMs));
  const [hours, minutes, seconds] = [ms / 3.6e6, (ms / 6e4) % 60, (ms / 1e3) % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  const thousandths = String(ms % 1000).padStart(3, "0");
  const fraction = digits ? `.${thousandths.slice(0, digits)}` : "";
  let whole = hours ? `${hours}:${two(minutes)}:${two(seconds)}` : `${minutes}:${two(seconds)}`;
  if (digits && ms < 6e4) whole = seconds;
  return `${timeMs < 0 ? "-" : ""}${whole}${fraction}`;
}

export const signed = (timeMs) => (timeMs < 0 ? "" : "+") + clock(timeMs);
export const speed = (mps, units) => `${Math.round(mps * UNITS[units])} ${units}`;
export const framesInMs = (frames) => (frames * 1000) / FRAMES_PER_SECOND;
export const spaced = (name) => name.replace(/[._]/g, " ").replace(/([a-z])([A-Z])/g, "$1 $2");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Return three letters of each surname, or else of the first name, or else a letter and a number. */
export function shortNames(cars) {
  const [codes, firsts] = [-1, 0].map((word) =>
    cars.map(({ name }) => {
      const words = name.match(/\p{L}+/gu) ?? [name];
      return [...words.at(word)].slice(0, 3).join("").toUpperCase();
    }),
  );
  const isOnce = (code, among) => among.indexOf(code) === among.lastIndexOf(code);
  return codes.map((code, index) => {
    if (isOnce(code, codes) || !code) return code;
    if (isOnce(firsts[index], [...firsts, ...codes])) return firsts[index];
    return [...code][0] + (cars[index].name.match(/\d{1,3}$/) ?? cars[index].number ?? index + 1);
  });
}
