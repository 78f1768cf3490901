// A pad to draw a digit on. After each stroke it sends them all, so a message that is skipped loses nothing.
import { KEYS_HELP, Pen } from "./pen.js";
import { child } from "./plot.js";

const SIZE = 400;

function build(root) {
  const canvas = Object.assign(child(root, "bqr-digit-pad", "canvas"), { width: SIZE, height: SIZE });
  const clear = Object.assign(child(root, "bqr-button", "button"), { textContent: "Clear the pad" });
  canvas.setAttribute("role", "application");
  canvas.setAttribute("aria-label", `A pad to draw a digit on. ${KEYS_HELP}`);
  const pad = { strokes: [], pointer: null };
  const ink = canvas.getContext("2d");
  const trace = (points, colour, width) => {
    const path = new Path2D();
    [points[0], ...points].forEach(([x, y]) => path.lineTo(x * SIZE, y * SIZE));
    Object.assign(ink, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" }).stroke(path);
  };
  pad.paint = () => {
    ink.clearRect(0, 0, SIZE, SIZE);
    pad.strokes.forEach((stroke) => trace(stroke, "#1a1a1a", 30));
    if (pad.pointer) trace([pad.pointer], "#935ada", 16);
  };
  const at = ({ x, y }) => [x, 1 - y].map((share) => Math.round(1000 * share) / 1000);
  const hasRoom = () => pad.strokes.flat().length < pad.most;
  new Pen(canvas, {
    press: (place) => hasRoom() && pad.strokes.push([at(place)]),
    drag: (place) => hasRoom() && pad.strokes.at(-1)?.push(at(place)),
    linger: () => {},
    lift: () => (pad.paint(), pad.send()),
    point: (place) => ((pad.pointer = place && at(place)), pad.paint()),
  });
  clear.onclick = () => ((pad.strokes = []), pad.paint(), pad.send());
  return pad;
}

export default function ({ parentElement, data, setStateValue }) {
  const root = child(parentElement, "bqr-digit");
  const pad = (root.pad ??= build(root));
  // The page has undone a drawing that this pad still shows.
  if (pad.drawn && !data.drawn && pad.sent) pad.strokes = [];
  const send = () => {
    pad.sent = pad.strokes.length > 0;
    setStateValue("strokes", { strokes: structuredClone(pad.strokes), at: Date.now() });
  };
  Object.assign(pad, { drawn: data.drawn, most: data.most, send }).paint();
}
