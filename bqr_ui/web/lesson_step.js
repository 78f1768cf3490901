// Where a lesson is one column, each step would begin off the screen. This brings it into view.

let last;

export default function ({ data }) {
  const before = last;
  last = `${data.lesson} ${data.step}`;
  if (before === last) return;
  if (data.step === "predict") return void document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  requestAnimationFrame(() => {
    const steps = document.querySelector(".st-key-steps");
    if (!steps || getComputedStyle(steps).display === "grid") return;
    steps.querySelector(`[class*=st-key-lesson-${data.step}]`)?.scrollIntoView({ block: data.step === "try" ? "start" : "nearest" });
  });
}
