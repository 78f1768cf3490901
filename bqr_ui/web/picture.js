// Paints the playground: a model's answer from figures/playground/picture.py, and over it the drawing.
import { EDGE, isFlipped, isYes } from "./drawing.js";
import { asked } from "./plot.js";

const GLIDE_MS = 280;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const faded = (colour, opacity) => colour + Math.round(255 * opacity).toString(16).padStart(2, "0");

// The area where a square grid of values is above zero, and its edge, by marching squares.
function above(values, width, height) {
  const [area, edge, side] = [new Path2D(), new Path2D(), Math.sqrt(values.length)];
  const corner = (i, j) => [(i * width) / (side - 1), height - (j * height) / (side - 1), values[j * side + i]];
  for (let j = 0; j < side - 1; j++) {
    for (let i = 0; i < side - 1; i++) {
      const corners = [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)];
      const [outline, crossings] = [[], []];
      corners.forEach(([x, y, value], k) => {
        const [nextX, nextY, next] = corners[(k + 1) % 4];
        if (value > 0) outline.push([x, y]);
        if (value > 0 === next > 0) return;
        const share = value / (value - next);
        crossings.push([x + share * (nextX - x), y + share * (nextY - y)]);
        outline.push(crossings.at(-1));
      });
      outline.forEach((place, k) => (k ? area.lineTo(...place) : area.moveTo(...place)));
      crossings.forEach((place, k) => (k % 2 ? edge.lineTo(...place) : edge.moveTo(...place)));
    }
  }
  return { area, edge };
}

export class Picture {
  constructor(back, front, colours) {
    Object.assign(this, { back, front, colours });
  }

  // A canvas, cleared and at its present size, to be drawn on in the page's pixels.
  begin(canvas) {
    const style = getComputedStyle(canvas);
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    [this.ink, this.paper] = ["text", "background"].map((name) => style.getPropertyValue(`--st-${name}-color`));
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.textSize = asked(canvas, "text") || (canvas === this.front ? 14 : 12);
    Object.assign(this.pen, { lineJoin: "round", textBaseline: "middle", font: `600 ${this.textSize}px ${style.fontFamily}` });
  }

  at(x, y) {
    return [((x + 1) / 2) * this.width, ((1 - y) / 2) * this.height];
  }

  atGrid([x, y]) {
    return [(x / EDGE) * this.width, (1 - y / EDGE) * this.height];
  }

  fill(path, fillStyle, globalAlpha = 1) {
    Object.assign(this.pen, { fillStyle, globalAlpha }).fill(path);
  }

  stroke(path, strokeStyle, lineWidth, dash = []) {
    this.pen.setLineDash(dash);
    Object.assign(this.pen, { strokeStyle, lineWidth, globalAlpha: 1 }).stroke(path);
  }

  line(places) {
    const path = new Path2D();
    places.forEach((place) => path.lineTo(...place));
    return path;
  }

  pattern(size, colour, shape) {
    const tile = Object.assign(document.createElement("canvas"), { width: size, height: size });
    Object.assign(tile.getContext("2d"), { strokeStyle: colour }).stroke(new Path2D(shape));
    return this.pen.createPattern(tile, "repeat");
  }

  label(text, x, y, border) {
    const [box, half] = [new Path2D(), this.pen.measureText(text).width / 2 + 7];
    [x, y] = [Math.max(half + 4, Math.min(this.width - half - 4, x)), Math.max(15, Math.min(this.height - 15, y))];
    box.roundRect(x - half, y - this.textSize / 2 - 4, 2 * half, this.textSize + 8, this.textSize);
    this.fill(box, this.paper, 0.85);
    this.stroke(box, border, 1.5);
    Object.assign(this.pen, { fillStyle: this.ink, textAlign: "center" }).fillText(text, x, y);
  }

  // Glides from wherever the last answer has got to, so the picture is never blank between two.
  show(answer) {
    const from = answer?.kind === this.answer?.kind && !stillness.matches ? this.now : null;
    const started = performance.now();
    this.answer = answer;
    const glide = () => {
      const left = from ? Math.max(0, 1 - (performance.now() - started) / GLIDE_MS) ** 3 : 0;
      const between = ([name, to]) => [name, left ? to.map((value, k) => value + left * (from[name][k] - value)) : to];
      this.now = answer && Object.fromEntries(Object.entries(answer.moving).map(between));
      this.paintAnswer();
      if (left) this.frame = requestAnimationFrame(glide);
    };
    cancelAnimationFrame(this.frame);
    glide();
  }

  paintAnswer() {
    this.begin(this.back);
    if (this.answer?.kind === "points") this.paintZones(this.now);
    if (this.answer?.kind === "curve") this.paintBands(this.now, this.answer.rows);
  }

  paintZones({ logOdds, cut: [cut], beyondData }) {
    const { review, muted } = this.colours;
    const [where, whole] = [(values) => above(values, this.width, this.height), new Path2D()];
    whole.rect(0, 0, this.width, this.height);
    if (cut > 0) {
      this.fill(whole, review, 0.14);
      this.fill(whole, this.pattern(8, review, "M-1 9L9 -1M-1 1L1 -1M7 9L9 7"), 0.55);
    }
    for (const [name, sign] of [["yes", 1], ["no", -1]]) {
      const zone = where(logOdds.map((value) => sign * value - cut));
      this.fill(zone.area, this.paper);
      this.fill(zone.area, this.colours[name], 0.22);
      this.stroke(zone.edge, this.colours[name], 2);
    }
    const unseen = where(beyondData);
    this.fill(unseen.area, this.paper, 0.55);
    this.fill(unseen.area, this.pattern(10, muted, "M4 4h1v1h-1z"), 0.55);
  }

  paintBands({ quantiles, truth, silent }, rows) {
    const { model, truth: green, muted } = this.colours;
    const n = silent.length;
    const curve = (values, k) => values.slice(k * n, (k + 1) * n).map((y, i) => this.at((2 * i) / (n - 1) - 1, y));
    const last = quantiles.length / n - 1;
    for (let k = 0; k < last / 2; k++) {
      this.fill(this.line([...curve(quantiles, k), ...curve(quantiles, last - k).reverse()]), model, 0.16);
    }
    this.stroke(this.line(curve(quantiles, last / 2)), model, 2.5);
    const guessed = new Path2D();
    const cell = this.width / (n - 1);
    silent.forEach((share, i) => share > 0.5 && guessed.rect((i - 0.5) * cell, 0, cell, this.height));
    this.fill(guessed, this.paper, 0.45);
    this.fill(guessed, this.pattern(10, muted, "M4 4h1v1h-1z"), 0.55);
    for (const k of [0, 1]) this.stroke(this.line(curve(truth, k)), green, 1.2, [4, 4]);
    for (const [name, y] of [["yes", 4], ["no", this.height - 18]]) {
      const marks = new Path2D(rows[name].map((x) => `M${this.at(x, 0)[0]} ${y}v14`).join(""));
      this.stroke(marks, faded(this.colours[name], 0.7), 1.5);
    }
  }

  // `brush` is where the pen is and how far it reaches, and `spot` the place that the line below the picture is about.
  paintDrawing({ kind, points }, brush, spot) {
    this.begin(this.front);
    if (kind === "curve") this.paintCurve(points);
    else this.paintPoints(points);
    const [x, y] = this.atGrid(spot);
    const cross = kind === "curve" ? `M${x} 22V${this.height - 22}` : `M${x - 11} ${y}h7m8 0h7M${x} ${y - 11}v7m0 8v7`;
    if (this.answer) this.stroke(new Path2D(cross), this.ink, kind === "curve" ? 0.5 : 2);
    if (brush) {
      const ring = new Path2D();
      ring.arc(brush.x * this.width, (1 - brush.y) * this.height, brush.reach, 0, 2 * Math.PI);
      this.stroke(ring, this.paper, 3.5);
      this.stroke(ring, this.ink, 1.5);
    }
  }

  paintCurve(points) {
    const { yes, no, truth, muted } = this.colours;
    const path = this.line(points.map((point) => this.atGrid(point)));
    this.stroke(this.line([this.at(-1, 0), this.at(1, 0)]), muted, 1.5);
    this.stroke(path, truth, 3.5, [10, 5]);
    this.label("yes: above zero", 0, 35, yes);
    this.label("no: below zero", 0, this.height - 35, no);
    this.label("0", 0, this.height / 2, muted);
  }

  paintPoints(points) {
    const size = this.width < 480 ? 3.2 : 4.2;
    const byNoise = new Set(this.answer?.flipped?.map(String));
    for (const point of points) {
      const [[x, y], mark, ring] = [this.atGrid(point), new Path2D(), new Path2D()];
      const twisted = !isFlipped(point[2]) && byNoise.has(String(point));
      const yes = isYes(point[2]) !== twisted;
      if (yes) [[0, -1.4], [1.3, 0.9], [-1.3, 0.9]].forEach(([dx, dy]) => mark.lineTo(x + dx * size, y + dy * size));
      else mark.arc(x, y, size, 0, 2 * Math.PI);
      mark.closePath();
      this.stroke(mark, this.paper, 1.6);
      this.fill(mark, this.colours[yes ? "yes" : "no"]);
      if (twisted || isFlipped(point[2])) {
        ring.arc(x, y, 1.9 * size, 0, 2 * Math.PI);
        this.stroke(ring, this.colours.flipped, 1.6);
      }
    }
    for (const [name, place] of Object.entries(this.answer?.names ?? {})) {
      const symbol = { yes: "▲ ", no: "● " }[name] ?? "";
      this.label(symbol + name, ...this.at(...place), this.colours[name] ?? this.colours.muted);
    }
  }

  // One spot's deciles, as nested bands on a line through zero.
  paintSpot(canvas, quantiles) {
    this.begin(canvas);
    if (!quantiles) return;
    const reach = Math.max(this.answer?.kind === "curve" ? 1 : 7, ...quantiles.map((q) => 1.05 * Math.abs(q)));
    const [places, last] = [quantiles.map((q) => this.at(q / reach, 0)[0]), quantiles.length - 1];
    this.stroke(new Path2D(`M0 12H${this.width}`), this.colours.muted, 1);
    for (let k = 0; k < last / 2; k++) {
      this.fill(new Path2D(`M${places[k]} 4H${places[last - k]}v16H${places[k]}z`), this.colours.model, 0.3);
    }
    this.stroke(new Path2D(`M${places[last / 2]} 2v20`), this.colours.model, 3);
    this.stroke(new Path2D(`M${this.width / 2} 0v25`), this.ink, 1.5);
    Object.assign(this.pen, { fillStyle: this.ink, textAlign: "center" });
    for (const [text, ems] of [["← no", -2.3], ["0", 0], ["yes →", 2.5]]) {
      this.pen.fillText(text, this.width / 2 + ems * this.textSize, 27 + this.textSize / 2);
    }
  }
}
