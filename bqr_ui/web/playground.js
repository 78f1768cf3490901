// The playground's canvas and its tools. panels/playground/board.py says how the drawing reaches the server.
import { Stroke, decode, encode, onGrid } from "./drawing.js";
import { KEYS_HELP, Pen } from "./pen.js";
import { Picture } from "./picture.js";
import { child, onceGone } from "./plot.js";

const PAST = "bqr-drawings"; // in the tab's storage, so that Undo outlasts a reload
const MOST_PAST = 100;
const TOOLS = {
  yes: { kind: "points", symbol: "▲", name: "Yes", key: "y", hint: "Drag to paint yes points" },
  no: { kind: "points", symbol: "●", name: "No", key: "n", hint: "Drag to paint no points" },
  flip: { kind: "points", symbol: "◯", name: "Flip", key: "f", hint: "Tap a point to flip it, or drag to flip some" },
  erase: { kind: "points", name: "Erase", key: "e", hint: "Drag to erase points" },
  draw: { kind: "curve", name: "Draw", key: "d", hint: "Drag to draw the hidden curve" },
  ask: { name: "Ask", key: "a", hint: "Tap any spot to see its quantiles, and change nothing" },
};
const FIRST_TOOL = { points: "yes", curve: "draw" };
const KINDS = { points: "Points", curve: "Curve" };
const LEGEND = { truth: "Your curve, and its true 80% band", model: "The model's deciles", guess: "Nearly all labels agree" };

const kindOf = (code) => code.split(".")[0];
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(PAST)) ?? [];
  } catch {
    return []; // a browser may refuse storage
  }
}

class Board {
  codes = recall(); // the last is the drawing as it stands
  spot = [128, 128];
  drawnHere = false;

  constructor(root, { starts, colours, most }) {
    Object.assign(this, { root, starts, most });
    for (const [name, colour] of Object.entries(colours)) root.style.setProperty(`--${name}`, colour);
    this.addTools(child(root, "bqr-tools"));
    this.pad = Object.assign(child(root, "bqr-pad"), { role: "application", ariaRoleDescription: "canvas" });
    const [back, front] = [0, 1].map(() => add(this.pad, "canvas", { ariaHidden: "true" }));
    this.picture = new Picture(back, front, colours);
    this.hint = Object.assign(child(this.pad, "bqr-hint"), { role: "status" });
    child(this.pad, "bqr-keys").textContent = KEYS_HELP;
    const below = child(root, "bqr-spot");
    this.strip = add(below, "canvas", { ariaHidden: "true" });
    this.words = add(below, "div", { role: "status" });
    this.legend = child(below, "bqr-legend");
    for (const [name, textContent] of Object.entries(LEGEND)) add(this.legend, "span", { className: name, textContent });

    this.pen = new Pen(this.pad, this);
    root.onkeydown = (event) => this.shortcut(event);
    this.watcher = new ResizeObserver(() => this.drawing && this.paintAll());
    this.watcher.observe(this.pad);
    this.onBack = () => location.pathname === this.path && this.goBack();
    this.path = location.pathname;
    addEventListener("popstate", this.onBack);
  }

  addTools(bar) {
    const group = (ariaLabel) => add(bar, "div", { role: "group", ariaLabel });
    const button = (parent, textContent, onclick) => add(parent, "button", { className: "bqr-button", textContent, onclick });
    const [tools, edits, kinds] = ["Tool", "Edit", "What to draw"].map(group);
    this.toolButtons = Object.entries(TOOLS).map(([tool, { symbol, name, key, hint }]) => {
      const one = Object.assign(button(tools, name, () => this.take(tool)), { value: tool, ariaKeyShortcuts: key });
      one.title = `${hint} (${key.toUpperCase()})`;
      if (symbol) one.prepend(add(one, "span", { textContent: symbol, ariaHidden: "true" }));
      return one;
    });
    this.undoButton = button(edits, "Undo", () => this.undo());
    button(edits, "Clear", () => this.clear());
    this.picker = add(edits, "select", { className: "bqr-button", ariaLabel: "Start from" });
    this.picker.onchange = () => this.change(this.starts[this.picker.value]);
    this.picker.onblur = () => (this.picker.value = "");
    this.kindButtons = Object.entries(KINDS).map(([kind, name]) =>
      Object.assign(button(kinds, name, () => this.turnTo(kind)), { value: kind }),
    );
  }

  load(data, send) {
    Object.assign(this, { data, send });
    if (!this.drawnHere && !this.stroke && (!this.drawing || data.drawing !== this.code)) this.keep(data.drawing);
    if (!data.learning && kindOf(data.drawing) === this.drawing.kind) this.picture.show(data.picture);
    this.paintSpot();
    this.refresh();
  }

  get code() {
    return this.codes.at(-1);
  }

  // Makes this the drawing, as a step that Undo can take back.
  keep(code) {
    if (code !== this.code) this.codes = [...this.codes, code].slice(-MOST_PAST);
    const kind = this.drawing?.kind;
    this.drawing = decode(code);
    if (kind !== this.drawing.kind) this.furnish(this.drawing.kind);
    try {
      sessionStorage.setItem(PAST, JSON.stringify(this.codes));
    } catch {} // Undo then lasts until a reload
  }

  furnish(kind) {
    this.root.dataset.kind = kind;
    for (const one of this.toolButtons) one.hidden = (TOOLS[one.value].kind ?? kind) !== kind;
    for (const one of this.kindButtons) one.ariaPressed = one.value === kind;
    const titles = Object.keys(this.starts).filter((title) => kindOf(this.starts[title]) === kind);
    this.blank = this.starts[titles.pop()];
    const prompt = Object.assign(new Option("Start from", ""), { hidden: true });
    this.picker.replaceChildren(prompt, ...titles.map((title) => new Option(title)));
    this.picture.show(null);
    this.paintSpot();
    this.take(FIRST_TOOL[kind]);
  }

  change(code) {
    this.drawnHere = true;
    this.keep(code);
    this.tell();
  }

  tell() {
    this.send("hand", { drawing: this.drawnHere ? this.code : null, spot: this.spot });
    this.refresh();
  }

  clear() {
    this.change(this.blank);
    this.take(FIRST_TOOL[this.drawing.kind]);
  }

  turnTo(kind) {
    if (kind === this.drawing.kind) return;
    this.change([...this.codes.toReversed(), ...Object.values(this.starts)].find((code) => kindOf(code) === kind));
  }

  undo() {
    if (this.stroke || this.codes.length < 2) return;
    this.codes.pop();
    this.hint.textContent = "";
    this.change(this.code);
  }

  // The server follows this copy and not the address, so Back and Forward have to change it.
  goBack() {
    if (this.drawnHere) this.change(new URLSearchParams(location.search).get("drawing") ?? Object.values(this.starts)[0]);
  }

  take(tool) {
    this.tool = tool;
    this.hint.textContent = TOOLS[tool].hint;
    for (const one of this.toolButtons) one.ariaPressed = one.value === tool;
    this.refresh();
  }

  shortcut(event) {
    const [key, held] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    const tool = this.toolButtons.find((one) => !one.hidden && TOOLS[one.value].key === key);
    if (held && key === "z") this.undo();
    else if (tool && !held && !event.altKey && event.target !== this.picker) this.take(tool.value);
  }

  get reach() {
    const brush = Math.max(20, 0.045 * this.pad.clientWidth);
    return { draw: 5, ask: 5, flip: 0.7 * brush }[this.tool] ?? brush;
  }

  press(place) {
    const size = { width: this.pad.clientWidth, height: this.pad.clientHeight, reach: this.reach, most: this.most };
    this.stroke = new Stroke(this.drawing, this.tool, place, size);
    this.hint.textContent = this.picker.value = "";
    this.paint();
  }

  drag(place) {
    this.stroke.drag(place);
  }

  linger(place) {
    this.stroke.dab(place);
    this.paint();
  }

  lift({ x, y }) {
    [this.stroke, this.spot] = [undefined, [onGrid(x), onGrid(y)]];
    const code = encode(this.drawing);
    if (code === this.code) this.tell();
    else this.change(code);
  }

  point(place) {
    this.pointed = place;
    this.paint();
  }

  refresh() {
    const { kind, points } = this.drawing;
    const content = kind === "curve" ? "A hidden curve" : `${points.length} points`;
    this.pad.ariaLabel = `${content}. Tool: ${TOOLS[this.tool].name}. ${KEYS_HELP}`;
    this.undoButton.ariaDisabled = this.codes.length < 2;
    this.root.ariaBusy = this.data.learning || this.data.drawing !== this.code || null;
    this.paint();
  }

  paint() {
    const full = `A drawing holds at most ${this.most.toLocaleString("en")} points. Erase some to paint more.`;
    if (this.stroke?.overflowed && this.hint.textContent !== full) this.hint.textContent = full;
    // At most once a frame, however fast the pen reports.
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      this.picture.paintDrawing(this.drawing, this.pointed && { ...this.pointed, reach: this.reach }, this.spot);
    });
  }

  paintSpot() {
    const said = this.picture.answer?.spot;
    this.picture.paintSpot(this.strip, said?.quantiles);
    const lines = { "bqr-spot-verdict": said?.verdict ?? "", "bqr-spot-band": said?.band ?? "" };
    for (const [name, text] of Object.entries(lines)) {
      const line = child(this.words, name);
      if (line.textContent !== text) line.textContent = text; // or a screen reader would say it again
    }
  }

  paintAll() {
    this.picture.paintAnswer();
    this.paintSpot();
    this.paint();
  }

  close() {
    this.watcher.disconnect();
    removeEventListener("popstate", this.onBack);
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = child(parentElement, "bqr-board");
  root.board ??= new Board(root, data);
  root.board.load(data, setStateValue);
  return onceGone(root, () => root.board.close());
}
