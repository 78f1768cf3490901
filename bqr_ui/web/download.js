// Clicks the hidden button that holds a file, once for each ticket. downloads.py says why.

const SLOP = 8; // pixels that a pointer may move within a click
const served = new Set();
let pressed;

// Pressing a button commits a typed number, and the page may move or be redrawn before the finger lifts.
addEventListener("pointerdown", ({ target, button, x, y }) => {
  const holder = button === 0 && target.closest?.('[class*="st-key-ask-"]');
  const name = holder && [...holder.classList].find((one) => one.startsWith("st-key-ask-"));
  pressed = name && { name, x, y };
});
addEventListener("click", ({ target }) => pressed && target.closest?.(`.${pressed.name}`) && (pressed = undefined), true);
addEventListener("pointerup", ({ x, y }) => {
  if (!pressed || Math.hypot(x - pressed.x, y - pressed.y) > SLOP) return;
  const press = pressed;
  setTimeout(() => pressed === press && shown(`.${press.name} button`)?.click(), 400);
});

const shown = (selector) => [...document.querySelectorAll(selector)].find((element) => element.offsetParent);

function serve(ticket, element) {
  if (served.has(ticket) || !element.isConnected) return;
  const button = document.querySelector(`.st-key-${ticket} button`);
  if (!button) return void setTimeout(serve, 50, ticket, element); // Streamlit may still be loading its code
  served.add(ticket);
  button.click();
}

export default function ({ parentElement, data }) {
  if (data.ticket) serve(data.ticket, parentElement);
}
