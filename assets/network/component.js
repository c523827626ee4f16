// The workbench on a Streamlit page. Evidence stays in this tab's memory, and is never sent.

/** @import { Component } from "../page/schema.d.ts" */
/** @import { Kept, Pending } from "./schema.d.ts" */
import { within } from "../page/dom.js";
import { workbench } from "./workbench.js";

/**
 * Streamlit may load this module anew, so what must last is on the window and on the element.
 * @typedef {{ drawn?: string, bench?: ReturnType<typeof workbench>, send?: Component<unknown>["setTriggerValue"] }} Lasting
 * @type {typeof globalThis & { bedsideEvidence?: Record<string, Kept> }}
 */
const tab = globalThis;

/** @param {Component<{ svg: string, identity: string, isEditable: boolean, pending: Pending }>} component */
export default function ({ data, parentElement, setTriggerValue }) {
  /** @type {HTMLElement & Lasting} */
  const root = within(parentElement, ".view", HTMLElement);
  if (root.drawn !== data.svg) {
    root.drawn = data.svg;
    root.innerHTML = data.svg; // made by core/studies/pelvic/drawing.py, which escapes all text
    root.style.setProperty("--covered", "3.75rem"); // by Streamlit's header
    const kept = ((tab.bedsideEvidence ??= {})[data.identity] ??= {});
    root.bench = workbench(within(root, "svg", SVGElement), kept, {
      openTable: (node) => root.send?.("table", node),
      editArc: data.isEditable ? (...edit) => root.send?.("edit", edit) : undefined,
    });
  }
  root.send = setTriggerValue;
  root.bench?.sketch(data.pending);
}
