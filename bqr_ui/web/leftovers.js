// Streamlit removes what the last run drew only when this run ends, and a run that waits for a job goes on and on.
// So a waiting run has the leftovers marked here, and style.css hides them. Charts stay in the page, with their zoom.

const ADJUSTERS = "[data-testid=stSlider], [data-testid=stNumberInput]";

function showRedrawn() {
  // Between a waiting run and the next, nothing counts as stale for a moment, though nothing was drawn again.
  if (document.querySelector("[data-test-script-state=notRunning] [class*=st-key-unseen-leftovers]")) return;
  for (const element of document.querySelectorAll("[data-leftover]:not([data-stale=true])")) {
    delete element.dataset.leftover;
  }
}

const redrawn = new MutationObserver(showRedrawn);

function markLeftovers(drawn) {
  // The rest of this view is about to be drawn again for a slider's new value, and must not blink meanwhile.
  const adjusting = !drawn && document.activeElement?.closest(ADJUSTERS);
  for (const element of document.querySelectorAll("[data-testid=stMain] [data-stale=true]")) {
    if (!adjusting) element.dataset.leftover = "gone";
    else if (!element.contains(document.activeElement)) element.dataset.leftover ??= "fading";
    redrawn.observe(element, { attributeFilter: ["data-stale"] });
  }
}

export default function ({ parentElement, data }) {
  // If this element is stale, a newer run has begun, which makes everything so.
  if (!parentElement.closest("[data-stale=true]")) markLeftovers(data.drawn);
  return () => setTimeout(showRedrawn);
}
