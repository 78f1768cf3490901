// Plays snapshots of training. It runs in the browser, so it is smooth however busy the server is.
import { child, discard, draw, loadPlotly, onceGone } from "./plot.js";

const FRAME_MS = 110;
const OPENING_FRAMES = 3; // that a hurried opening is cut down to
const FEED = "bqr-frames";
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

function decode(base64, units) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return Array.from(new Int16Array(bytes.buffer), (value) => value / units);
}

// The figure with its first traces filled in, and an unseen one that makes the axes leave room for these points.
function filled({ data, layout }, traces, room) {
  const unseen = { ...room, mode: "lines", opacity: 0, hoverinfo: "skip", showlegend: false };
  return { data: [...data.map((trace, k) => ({ ...trace, ...traces[k] })), unseen], layout };
}

class Player {
  constructor(root) {
    const controls = child(root, "bqr-player-controls");
    const add = (tag, properties) => controls.appendChild(Object.assign(document.createElement(tag), properties));
    const button = (textContent, onclick) => add("button", { className: "bqr-button", textContent, onclick });
    controls.onclick = () => (this.untouched = false);
    this.toggle = button("Pause", () => this.go(this.atRest() ? 0 : this.position, !this.playing));
    this.step = button("Step", () => this.go(this.position + 1, false));
    button("Replay", () => this.go(0, true));
    this.slider = add("input", { type: "range", min: 0, ariaLabel: "Snapshot" });
    this.slider.oninput = () => this.go(this.slider.valueAsNumber, false);
    this.status = add("output", { ariaLive: "off" });

    this.charts = child(root, "bqr-player-charts");
    [this.bands, this.loss] = ["learning", "loss"].map((name) => {
      const element = child(child(this.charts, `bqr-${name}`), "bqr-chart");
      element.dataset.chart = name;
      return element;
    });
    this.listener = ({ detail }) => detail.run === this.run && this.receive(detail.frames);
    window.addEventListener(FEED, this.listener);
  }

  load({ run, figures, frames, complete, kept, units, opening }) {
    Object.assign(this, { figures: figures.map((json) => JSON.parse(json)), complete, kept, units, opening });
    // Fewer snapshots than before means that a stopped run has started again.
    if (run !== this.run || frames.length < this.loaded) {
      Object.assign(this, { run, frames: [], position: 0, playing: !stillness.matches, skipping: stillness.matches });
      this.untouched = true;
    }
    this.loaded = frames.length;
    this.receive(frames);
  }

  receive(frames) {
    const known = new Map([...this.frames, ...frames].map((frame) => [frame.step, frame]));
    this.frames = [...known.values()].sort((a, b) => a.step - b.step);
    if (this.skipping) this.position = this.kept ?? this.frames.length - 1;
    if (!this.timer) this.show();
  }

  atEnd() {
    return this.position >= this.frames.length - 1;
  }

  // Playing ends on the model that was kept. Step and the slider go on to the snapshots after it.
  atRest() {
    return this.complete && this.position >= (this.kept ?? this.frames.length - 1);
  }

  go(position, playing) {
    Object.assign(this, { position: Math.min(position, this.frames.length - 1), playing, skipping: false });
    this.show();
  }

  show() {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.position = Math.max(0, Math.min(this.position, this.frames.length - 1));
    if (this.playing && this.atRest()) Object.assign(this, { playing: false, position: this.kept ?? this.position });
    const frame = this.frames[this.position];
    this.toggle.textContent = this.playing ? "Pause" : "Play";
    this.step.disabled = this.atEnd();
    this.slider.max = Math.max(0, this.frames.length - 1);
    this.slider.value = this.position;
    const fate = this.position === this.kept ? " · kept" : this.position > this.kept ? " · no better" : "";
    const none = this.complete ? "No snapshot" : "No snapshot yet";
    this.slider.ariaValueText = this.status.textContent = frame ? frame.label + fate : none;
    this.charts.style.visibility = frame ? "" : "hidden"; // or the last run would stand in for this one
    if (frame && this.figures.length) this.paint(frame);
    if (this.playing && !this.atEnd()) this.timer = setTimeout(() => this.advance(), FRAME_MS);
  }

  advance() {
    const stride = this.untouched && this.position < this.opening ? Math.ceil(this.opening / OPENING_FRAMES) : 1;
    // A redraw in the middle of a drag would cancel the zoom that the visitor is making.
    if (this.bands._dragging || this.loss._dragging) this.timer = setTimeout(() => this.advance(), FRAME_MS);
    else this.go(this.position + stride, true);
  }

  paint(frame) {
    const past = this.frames.slice(0, this.position + 1);
    const curves = frame.curves.map((curve) => ({ y: decode(curve, this.units) }));
    const losses = frame.losses.map((_, k) => ({ x: past.map((f) => f.step), y: past.map((f) => f.losses[k]) }));
    // Axes that span the whole run hold still, so that it is the curves that move.
    const reach = 1.05 * Math.max(...this.frames.slice(0, (this.kept ?? Infinity) + 1).map((f) => f.reach));
    const [bands, loss] = this.figures;
    const left = bands.data[0].x[0];
    draw(this.bands, filled(bands, curves, { x: [left, left], y: [-reach, reach] }));
    draw(this.loss, filled(loss, losses, { x: [1, Math.max(10, this.frames.at(-1).step)], y: [0, 0] }));
  }

  close() {
    clearTimeout(this.timer);
    window.removeEventListener(FEED, this.listener);
    [this.bands, this.loss].forEach(discard);
  }
}

export default function ({ parentElement, data }) {
  if (!data.figures) {
    // A feed: new snapshots for the player, sent while the page waits for training to end.
    child(parentElement, "bqr-feed");
    window.dispatchEvent(new CustomEvent(FEED, { detail: data }));
    return;
  }
  const root = child(parentElement, "bqr-player");
  root.player ??= new Player(root);
  root.style.minHeight = `${data.height}px`;
  root.setAttribute("aria-busy", "true");
  loadPlotly(data.plotly).then(() => {
    if (root.isConnected) root.player.load(data);
    root.removeAttribute("aria-busy");
  });
  return onceGone(root, () => root.player.close());
}
