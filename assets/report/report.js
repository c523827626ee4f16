// Draws a report's figures, and brings its networks to life.

import { workbench } from "../network/workbench.js";
import "../page/save.js";

for (const svg of document.querySelectorAll("svg[data-live]")) {
  if (svg instanceof SVGElement) workbench(svg);
}

for (const plot of document.querySelectorAll(".plot")) {
  if (!(plot instanceof HTMLElement)) continue;
  const { data, layout } = JSON.parse(plot.dataset.figure ?? "");
  const width = Math.min(layout.width ?? Infinity, plot.offsetWidth);
  const font = { family: getComputedStyle(plot).fontFamily, size: 11 };
  Plotly.newPlot(plot, data, { font, ...layout, width }, { displayModeBar: false });
}
