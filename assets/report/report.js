const plots = document.querySelectorAll(".plot");
JSON.parse(document.getElementById("figures").textContent).forEach((text, at) => {
  const { data, layout } = JSON.parse(text);
  Plotly.newPlot(plots[at], data, { font: { family: "system-ui, sans-serif" }, ...layout, width: Math.min(layout.width ?? Infinity, plots[at].offsetWidth) }, { displayModeBar: false });
});
