// Shows a drawing.

/** @import { Component } from "../page/schema.d.ts" */
import { within } from "../page/dom.js";

/** @param {Component<string>} component */
export default function ({ data, parentElement }) {
  const view = within(parentElement, ".view", HTMLElement);
  view.innerHTML = data; // made from a template in assets, which escapes all text
  const drawing = within(view, "svg", SVGSVGElement);
  // It shrinks to fit only as far as its labels stay readable, and scrolls beyond that.
  drawing.style.minWidth = `${
    (drawing.matches(".ring") ? 0.6 : 0.8) * drawing.width.baseVal.value
  }px`;
}
