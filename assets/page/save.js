// The SVG and PNG buttons under each figure. The browser draws the file, with its own fonts.

/** @import { Figure } from "./schema.d.ts" */
import { element } from "./dom.js";

/** @param {Element} button */
function findFigure(button) {
  for (let around = button.parentElement; around; around = around.parentElement) {
    const drawings = [...around.querySelectorAll("*")].map((node) =>
      node.shadowRoot?.querySelector("svg.network")
    );
    const figure = around.querySelector(".js-plotly-plot, svg.network") ?? drawings.find(Boolean);
    if (figure) return figure;
  }
}

/**
 * On white with dark text, whatever the page's theme.
 * @param {HTMLElement & Figure} plot
 */
function plotAsSvg(plot) {
  /** @type {(key: string, value: unknown) => unknown} */
  const recolour = (
    key,
    value,
  ) => (/font$/.test(key) && value
    ? { ...value, color: "#1d2730", family: "sans-serif" }
    : key === "gridcolor"
    ? "#e3e7ea"
    : value);
  const layout = {
    font: {},
    ...JSON.parse(JSON.stringify(plot.layout, recolour)),
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
  };
  if (!layout.xaxis2) [layout.xaxis, layout.yaxis].forEach((axis) => delete axis?.domain); // fitted to the screen
  const size = { width: Math.max(plot.offsetWidth, 720), height: plot.offsetHeight };
  return Plotly.toImage({ data: plot.data, layout }, { format: "svg", ...size });
}

/** @param {string} svgUrl */
async function asPng(svgUrl) {
  const image = Object.assign(new Image(), { src: svgUrl });
  await image.decode();
  const canvas = element("canvas", { width: 2 * image.width, height: 2 * image.height });
  const pen = canvas.getContext("2d");
  if (!pen) throw new TypeError("The browser gave no canvas to draw on.");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

/** @param {MouseEvent} click */
async function saveFigure({ target }) {
  if (!(target instanceof HTMLElement)) return;
  const { save, name } = target.dataset;
  const figure = save && findFigure(target);
  if (!figure) return;
  const svg = figure.matches("svg")
    ? `data:image/svg+xml;charset=utf-8,${
      encodeURIComponent(new XMLSerializer().serializeToString(figure))
    }`
    : await plotAsSvg(/** @type {HTMLElement & Figure} */ (figure));
  element("a", { href: save === "svg" ? svg : await asPng(svg), download: `${name}.${save}` })
    .click();
}

// One handler, however often Streamlit loads this.
globalThis.onclick = saveFigure;
