// Draws Plotly figures in place: no blank frame between two, and the visitor's zoom survives.

const TOUCH = matchMedia("(pointer: coarse)").matches;
const CONFIG = {
  displayModeBar: TOUCH ? false : "hover", // with nothing to hover, it would always cover the chart
  displaylogo: false,
  showSendToCloud: false,
  // Each button is a stop for the Tab key. A drag zooms, and with Shift it pans.
  modeBarButtonsToRemove: ["zoom2d", "pan2d", "select2d", "lasso2d", "autoScale2d", "sendChartToCloud"],
  toImageButtonOptions: { scale: 2 },
};

let loading;

export function loadPlotly(file) {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: new URL(file, import.meta.url) });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      loading = undefined;
      reject(new Error("The chart library could not be loaded. Reload the page."));
    };
    document.head.append(script);
  });
  return loading;
}

// The one child of `parent` with this class, made on first use.
export function child(parent, className, tag = "div") {
  return (
    parent.querySelector(`:scope > .${className}`) ??
    parent.appendChild(Object.assign(document.createElement(tag), { className }))
  );
}

// A style sheet may set a chart's height, and the least size of its text. Otherwise these are 0.
export const asked = (element, what) =>
  Math.round(parseFloat(getComputedStyle(element).getPropertyValue(`--bqr-chart-${what}`)));

function enlargeText(part, least) {
  for (const [key, value] of Object.entries(part)) {
    if (key.endsWith("font") && value.size < least) value.size = least;
    else if (value && typeof value === "object") enlargeText(value, least);
  }
}

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!target.figure || !target.offsetWidth) continue;
    const height = asked(target, "height") || target.layout.height;
    if (target.offsetWidth !== target.layout.width || height !== target.layout.height) draw(target, target.figure);
  }
});

const plain = (text) => new DOMParser().parseFromString(text ?? "", "text/html").body.textContent;

// Plotly never wraps a title, so the page shows it as a caption, which does.
function caption(element, title) {
  const label = child(element.parentElement, "bqr-chart-title");
  if (label.nextSibling !== element) element.before(label);
  label.textContent = plain(title?.text?.replaceAll("<br>", " "));
  if (title?.subtitle?.text) child(label, "bqr-chart-subtitle").textContent = plain(title.subtitle.text);
  element.setAttribute("role", "figure");
  element.setAttribute("aria-label", label.textContent);
}

export function draw(element, figure) {
  element.figure = figure;
  const layout = structuredClone(figure.layout);
  const style = getComputedStyle(element);
  const ink = style.getPropertyValue("--st-text-color");
  const paper = style.getPropertyValue("--st-background-color");
  caption(element, layout.title);
  delete layout.title;
  layout.margin = { t: layout.annotations?.length ? 26 : 12, ...layout.margin };
  layout.height = asked(element, "height") || (layout.height ?? 360) - 24;
  layout.width = element.offsetWidth || undefined;
  layout.font = { ...layout.font, color: ink, family: style.fontFamily };
  layout.hoverlabel = { bgcolor: paper, font: { color: ink }, ...layout.hoverlabel };
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#868b94", activecolor: ink };
  // A zoom is kept for as long as the axes mean the same.
  layout.uirevision ??= `${layout.xaxis?.title?.text} ${layout.yaxis?.title?.text}`;
  // On a touch screen a drag must scroll the page.
  if (TOUCH) layout.dragmode = false;
  if (matchMedia("(max-width: 480px)").matches) layout.font.size = 11;
  const least = asked(element, "text");
  if (least) {
    layout.hoverlabel.font.size ??= least;
    enlargeText(layout, least);
  }
  resizing.observe(element);
  return (element.drawing = window.Plotly.react(element, figure.data, layout, CONFIG));
}

// A component's clean-up. Streamlit also calls it when new data overtakes old, and the element then stays.
export function onceGone(element, cleanUp) {
  return () => setTimeout(() => element.isConnected || cleanUp(element), 100);
}

export function discard(element) {
  resizing.unobserve(element);
  // Purging in the middle of a drawing makes that drawing throw.
  Promise.allSettled([element.drawing]).then(() => window.Plotly?.purge(element));
}
