// Streamlit removes what the last run drew only when this run ends, and a run that waits for a job goes on and on.
// So a waiting run has the leftovers marked here, and style.css hides them. Charts stay in the page, with their zoom.

const ADJUSTERS = "[data-testid=stSlider], [data-testid=stNumberInput]";

const redrawn = new MutationObserver((changes) => {
  for (const { target } of changes) if (target.dataset.stale !== "true") delete target.dataset.leftover;
});

export default function ({ parentElement, data }) {
  if (parentElement.closest("[data-stale=true]")) return; // a newer run has begun, which makes everything stale
  // The rest of this view is about to be drawn again for a slider's new value, and must not blink meanwhile.
  const adjusting = !data.drawn && document.activeElement?.closest(ADJUSTERS);
  for (const element of document.querySelectorAll("[data-testid=stMain] [data-stale=true]")) {
    if (!adjusting) element.dataset.leftover = "gone";
    else if (!element.contains(document.activeElement)) element.dataset.leftover ??= "fading";
    redrawn.observe(element, { attributeFilter: ["data-stale"] });
  }
}
