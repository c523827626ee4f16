// The SVG and PNG buttons under each figure. The browser draws the file, with its own fonts.

function saveAs(name, url) {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

function findFigure(button) {
  for (let around = button.parentElement; around; around = around.parentElement) {
    const drawings = [...around.querySelectorAll("*")].map((node) => node.shadowRoot?.querySelector("svg.network"));
    const figure = around.querySelector(".js-plotly-plot, svg.network") ?? drawings.find(Boolean);
    if (figure) return figure;
  }
}

// On white with dark text, whatever the page's theme.
async function plotAsSvg(plot) {
  const recolour = (key, value) => (/font$/.test(key) && value ? { ...value, color: "#1d2730", family: "sans-serif" } : key === "gridcolor" ? "#e3e7ea" : value);
  const layout = { font: {}, ...JSON.parse(JSON.stringify(plot.layout, recolour)), paper_bgcolor: "#fff", plot_bgcolor: "#fff" };
  if (!layout.xaxis2) [layout.xaxis, layout.yaxis].forEach((axis) => delete axis?.domain); // fitted to the screen
  const size = { width: Math.max(plot.offsetWidth, 720), height: plot.offsetHeight };
  return Plotly.toImage({ data: plot.data, layout }, { format: "svg", ...size });
}

async function asPng(svgUrl) {
  const image = Object.assign(new Image(), { src: svgUrl });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

window.onclick = async ({ target }) => {
  const { save, name } = target.dataset ?? {};
  if (!save) return;
  const figure = findFigure(target);
  const svg = figure.matches("svg")
    ? `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(figure))}`
    : await plotAsSvg(figure);
  saveAs(`${name}.${save}`, save === "svg" ? svg : await asPng(svg));
};
