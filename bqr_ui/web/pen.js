// A pen on an element, held by a mouse, a finger or the keyboard. Places run from 0 to 1, left to right and upwards.
// `hand` gets press(place), drag(place), linger(place) while it is held down, lift(place), and point(place or null).

const LINGER_MS = 50;
const TAP_MS = 250; // a shorter press never lingers
const KEY_STEP = 0.025;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export const KEYS_HELP = "Arrows move the pen. Space taps, or keeps pressing. Shift with an arrow draws.";

const within = (value) => Math.max(0, Math.min(1, value));

export class Pen {
  place = { x: 0.5, y: 0.5 };
  holder = null; // the pointer's id, or the key, that holds it down

  constructor(element, hand) {
    Object.assign(this, { element, hand });
    element.tabIndex = 0;
    element.style.touchAction = "none";
    element.onpointerdown = (event) => {
      if (event.button !== 0 || this.holder !== null) return;
      element.setPointerCapture(event.pointerId);
      this.move(this.under(event));
      this.press(event.pointerId);
    };
    element.onpointermove = (event) => [null, event.pointerId].includes(this.holder) && this.move(this.under(event));
    element.onpointerup = element.onpointercancel = (event) => this.lift(event.pointerId);
    element.onpointerleave = () => hand.point(null);
    element.oncontextmenu = (event) => this.holder !== null && event.preventDefault(); // a long touch
    element.onkeydown = (event) => this.key(event);
    element.onkeyup = (event) => this.lift(event.key);
    element.onfocus = () => element.matches(":focus-visible") && hand.point(this.place);
    element.onblur = () => {
      this.lift(this.holder);
      hand.point(null);
    };
  }

  under({ clientX, clientY }) {
    const { left, bottom, width, height } = this.element.getBoundingClientRect();
    return { x: within((clientX - left) / width), y: within((bottom - clientY) / height) };
  }

  key(event) {
    const arrow = ARROWS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || !(arrow || [" ", "Enter"].includes(event.key))) return;
    event.preventDefault();
    if (!arrow) return this.press(event.key);
    if (event.shiftKey) this.press("Shift");
    this.move({ x: within(this.place.x + KEY_STEP * arrow[0]), y: within(this.place.y + KEY_STEP * arrow[1]) });
  }

  move(place) {
    this.place = place;
    if (this.holder !== null) this.hand.drag(place);
    this.hand.point(place);
  }

  press(holder) {
    if (this.holder !== null) return;
    this.holder = holder;
    this.hand.press(this.place);
    const linger = () => {
      if (!this.element.isConnected) return;
      this.hand.linger(this.place);
      this.timer = setTimeout(linger, LINGER_MS);
    };
    if (holder !== "Shift") this.timer = setTimeout(linger, TAP_MS);
  }

  lift(holder) {
    if (holder === null || holder !== this.holder) return;
    clearTimeout(this.timer);
    this.holder = null;
    this.hand.lift(this.place);
  }
}
