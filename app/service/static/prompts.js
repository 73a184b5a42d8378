// What the driver is told in the middle of the screen: the start, the pits and when to brake.

const GO_SHOWN_S = 0.8;
const BRAKE_FROM = 0.5;

/** Return `[tone, words, small print]`, or null. */
export function promptFor(view, scene, missesBefore) {
  if (view.finished) return ["plain", "Your race is over", "Waiting for the others"];
  if (!view.started) return ["count", Math.ceil(-view.time_s)];
  if (view.time_s < GO_SHOWN_S) return ["now", "GO"];
  const pit = view.pit_stop && pitPrompt(view, scene, missesBefore);
  if (pit && view.in_pit_lane) return pit;
  return view.suggested_brake > BRAKE_FROM ? ["alarm", "BRAKE"] : pit;
}

function pitPrompt({ pit_stop: stop, pit_box_ahead_m: boxM, pit_window_open: open }, scene, missesBefore) {
  const limit = `The limit in the lane is ${scene.pit_limit_kmh} km/h`;
  const job = scene.pit_steps[stop.step];
  switch (stop.phase) {
    case "none":
      return ["alarm", "You have a penalty to serve", "Press P, and take the pit lane"];
    case "requested":
      return ["plain", "Box this lap", limit];
    case "in_lane":
      return ["plain", Math.abs(boxM) < 4 ? "Stop here" : boxM > 0 ? `Your box in ${Math.round(boxM)} m` : "You passed your box", limit];
    case "service":
      if (!job) return ["plain", stop.step < 0 ? "Serving the stop-go" : "Repairs"];
      if (stop.judged) return stop.misses > missesBefore ? ["alarm", "Missed", job] : ["plain", "Hit", job];
      return open ? ["now", "NOW", job] : ["plain", `Wait: ${job}`, "Press F, or A on a gamepad, when this turns green"];
    case "served":
      return ["now", "GO", limit];
    default:
      return null;
  }
}
