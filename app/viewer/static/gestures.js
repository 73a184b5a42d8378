// Wheel and pinch to zoom, drag to pan, and tap.

const TAP_PX = 6;

export function listenForGestures(element, { onZoom, onPan, onTap }) {
  const fingers = new Map();
  let travelledPx = 0;
  const spread = () => {
    const [[x1, y1], [x2, y2]] = fingers.values();
    return Math.hypot(x1 - x2, y1 - y2) || 1;
  };
  const wheel = (event) => {
    event.preventDefault();
    onZoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)));
  };
  element.addEventListener("wheel", wheel, { passive: false });
  element.onpointerdown = ({ pointerId, offsetX, offsetY }) => {
    element.setPointerCapture(pointerId);
    travelledPx = fingers.size ? Infinity : 0;
    fingers.set(pointerId, [offsetX, offsetY]);
  };
  element.onpointermove = ({ pointerId, offsetX, offsetY }) => {
    if (!fingers.has(pointerId)) return;
    const [[x, y], before] = [fingers.get(pointerId), fingers.size > 1 && spread()];
    fingers.set(pointerId, [offsetX, offsetY]);
    travelledPx += Math.hypot(offsetX - x, offsetY - y);
    if (before) onZoom(spread() / before);
    else if (travelledPx > TAP_PX) onPan(offsetX - x, offsetY - y);
  };
  element.onpointerup = ({ pointerId, offsetX, offsetY }) => {
    if (fingers.delete(pointerId) && travelledPx <= TAP_PX) onTap(offsetX, offsetY);
  };
  element.onpointercancel = ({ pointerId }) => fingers.delete(pointerId);
}
