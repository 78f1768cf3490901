import { child } from "./plot.js";

// Browsers offer the clipboard only over HTTPS or on localhost, and a classroom's server is often neither.
function copyBySelecting(text) {
  const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (!copied) throw new Error("not copied");
}

export default function ({ parentElement, data }) {
  const button = child(parentElement, "bqr-button", "button");
  const note = child(parentElement, "bqr-copied");
  note.setAttribute("role", "status");
  button.textContent = "Copy link";
  button.onclick = async () => {
    try {
      await (navigator.clipboard?.writeText(location.href) ?? Promise.reject()).catch(() => copyBySelecting(location.href));
      note.textContent = `Copied. ${data.note}`;
    } catch {
      note.textContent = `Copy the address from the browser's bar. ${data.note}`;
    }
    button.focus();
    clearTimeout(note.timer);
    note.timer = setTimeout(() => note.replaceChildren(), 6000);
  };
}
