// A drawing in the browser: its code, as in docs/links.md, and what each tool does to its points [x, y, mark].

export const EDGE = 255;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const YES = 1;
const FLIPPED = 2;
const SPRAY_PX = 5; // of travel for each new point
const FLIP_SHARE = 1 / 3; // of the points that a drag passes. A whole patch of flips would be no noise, but a new cloud

export const isYes = (mark) => Boolean(mark & YES);
export const isFlipped = (mark) => Boolean(mark & FLIPPED);
export const onGrid = (share) => Math.max(0, Math.min(EDGE, Math.round(share * EDGE)));

export function decode(code) {
  const [kind, , digits] = code.split(".");
  const values = (digits.match(/.../g) ?? []).map((three) => [...three].reduce((n, d) => 64 * n + DIGITS.indexOf(d), 0));
  return { kind, points: values.map((value) => [value >> 10, (value >> 2) & 255, value & 3]) };
}

export function encode({ kind, points }) {
  const values = points.map(([x, y, mark]) => 1024 * x + 4 * y + mark);
  const digits = values.flatMap((value) => [12, 6, 0].map((shift) => DIGITS[(value >> shift) & 63]));
  return `${kind}.${points.length}.${digits.join("")}`;
}

// One stroke of a tool, on a picture of this size in pixels. It changes the drawing in place.
export class Stroke {
  passed = new Set();
  travelled = 0;
  overflowed = false;

  constructor(drawing, tool, place, { width, height, reach, most }) {
    Object.assign(this, { drawing, tool, place, width, height, reach, most });
    if (tool === "yes" || tool === "no") this.add(place);
    else if (tool === "flip") this.flip(this.near(place).slice(0, 1), 1);
    else this.drag(place);
  }

  drag(to) {
    const from = this.place;
    this.place = to;
    if (this.tool === "draw") return this.bend(from, to);
    const length = Math.hypot((to.x - from.x) * this.width, (to.y - from.y) * this.height);
    const along = (px) => {
      const share = length ? px / length : 0;
      return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
    };
    if (this.tool === "erase") this.erase(to);
    for (let px = SPRAY_PX - this.travelled; px <= length; px += SPRAY_PX) this.dab(along(px));
    this.travelled = (this.travelled + length) % SPRAY_PX;
  }

  dab(place) {
    if (this.tool === "erase") this.erase(place);
    if (this.tool === "flip") this.flip(this.near(place), FLIP_SHARE);
    if (this.tool === "yes" || this.tool === "no") {
      const [far, turn] = [0.6 * this.reach * Math.sqrt(-2 * Math.log(1 - Math.random())), 2 * Math.PI * Math.random()];
      this.add({ x: place.x + (far * Math.cos(turn)) / this.width, y: place.y + (far * Math.sin(turn)) / this.height });
    }
  }

  add({ x, y }) {
    if (Math.min(x, y) < 0 || Math.max(x, y) > 1) return;
    const point = [onGrid(x), onGrid(y), this.tool === "yes" ? YES : 0];
    // It takes the place of any point on the same spot, or other pages would warn of duplicate rows.
    const twin = this.drawing.points.find((other) => other[0] === point[0] && other[1] === point[1]);
    if (twin) twin[2] = point[2];
    else if (this.drawing.points.length < this.most) this.drawing.points.push(point);
    else this.overflowed = true;
  }

  // The points under the brush, nearest first.
  near({ x, y }) {
    const gap = (point) => Math.hypot((point[0] / EDGE - x) * this.width, (point[1] / EDGE - y) * this.height);
    return this.drawing.points.filter((point) => gap(point) <= this.reach).sort((a, b) => gap(a) - gap(b));
  }

  erase(place) {
    const gone = new Set(this.near(place));
    this.drawing.points = this.drawing.points.filter((point) => !gone.has(point));
  }

  flip(points, share) {
    for (const point of points) {
      if (!this.passed.has(point) && Math.random() < share) point[2] ^= YES | FLIPPED;
      this.passed.add(point);
    }
  }

  // Lays the curve along the pen's way. The nearest of its points always follows, so that a tap does something.
  bend(from, to) {
    const points = this.drawing.points;
    for (const point of points) {
      const share = (point[0] / EDGE - from.x) / (to.x - from.x);
      if (share >= 0 && share <= 1) point[1] = onGrid(from.y + share * (to.y - from.y));
    }
    const gap = (point) => Math.abs(point[0] / EDGE - to.x);
    points.reduce((best, point) => (gap(point) < gap(best) ? point : best))[1] = onGrid(to.y);
  }
}
