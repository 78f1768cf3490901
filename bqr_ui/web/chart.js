import { child, discard, draw, loadPlotly, onceGone } from "./plot.js";

export default function ({ parentElement, data }) {
  const element = child(parentElement, "bqr-chart");
  const figure = JSON.parse(data.figure);
  element.dataset.chart = data.name;
  element.style.minHeight = `${(figure.layout.height ?? 360) - 24}px`;
  element.setAttribute("aria-busy", "true");
  loadPlotly(data.plotly)
    .then(
      () => element.isConnected && draw(element, figure),
      (error) => (child(parentElement, "bqr-chart-title").textContent = error.message),
    )
    .finally(() => element.removeAttribute("aria-busy"));
  return onceGone(element, discard);
}
