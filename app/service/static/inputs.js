// The keyboard and the gamepad, read as one frame's inputs.

const CHOICES_KEY = "race-referee-choices";
const DEAD_ZONE = 0.1;

/** Each button's keys, its place on a standard gamepad, and the words for both. */
const BUTTONS = {
  handbrake: [["Space"], 1, "Handbrake", "Space", "B"],
  action: [["KeyF", "Enter"], 0, "Action, pit timing", "F", "A"],
  nitrous: [["KeyN"], 2, "Nitrous", "N", "X"],
  pit_request: [["KeyP"], 3, "Ask to pit", "P", "Y"],
  recovery: [["KeyR"], 8, "Back to the road", "R", "Back"],
  shift_up: [["KeyE"], 5, "Shift up", "E", "RB"],
  shift_down: [["KeyQ"], 4, "Shift down", "Q", "LB"],
  clutch: [["KeyZ"], 13, "Clutch", "Z", "D-pad down"],
};
const AXES = {
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  throttle: ["ArrowUp", "KeyW"],
  brake: ["ArrowDown", "KeyS"],
};
const USED = new Set([...Object.values(AXES), ...Object.values(BUTTONS).map(([keys]) => keys)].flat());

export const HELP = [
  ["Steer", "← → or A D", "Left stick"],
  ["Throttle, brake", "↑ ↓ or W S", "RT, LT"],
  ...Object.values(BUTTONS).map((one) => one.slice(2)),
  ["Camera, sound", "C, M", ""],
];

export const chosenBefore = () => JSON.parse(localStorage.getItem(CHOICES_KEY));
export const rememberChoices = (choices) => localStorage.setItem(CHOICES_KEY, JSON.stringify(choices));

export class InputReader {
  held = new Set();
  // Keys that went down since the last reading, so that no tap falls between two frames.
  tapped = new Set();

  constructor() {
    addEventListener("keydown", (event) => {
      if (!USED.has(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.held.add(event.code);
      this.tapped.add(event.code);
    });
    addEventListener("keyup", ({ code }) => this.held.delete(code));
    addEventListener("blur", () => this.held.clear());
  }

  read() {
    const down = (keys) => Number(keys.some((key) => this.held.has(key) || this.tapped.has(key)));
    const pad = [...(navigator.getGamepads?.() ?? [])].find(Boolean);
    const pressed = (index) => pad?.buttons[index]?.value ?? 0;
    const stick = pad?.axes[0] ?? 0;
    const turned = (Math.sign(stick) * Math.max(Math.min(Math.abs(stick), 1) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);
    const inputs = {
      steer: down(AXES.right) - down(AXES.left) || turned,
      throttle: down(AXES.throttle) || pressed(7),
      brake: down(AXES.brake) || pressed(6),
      buttons: Object.keys(BUTTONS).filter((name) => down(BUTTONS[name][0]) || pressed(BUTTONS[name][1]) > 0.5),
    };
    this.tapped.clear();
    return inputs;
  }
}
