// What the server wrote into the page.

/** @import { Form } from "./schema.d.ts" */
import { within } from "../page/dom.js";

/**
 * @param {Document} page
 * @returns {Form}
 */
export function dataOf(page) {
  return JSON.parse(within(page, "#data", HTMLScriptElement).text);
}

export const DATA = dataOf(document);

/**
 * In the publisher's words, who is offered each phrase that is written out in a call of this.
 * @param {string} phrase
 * @param {Record<string, string | number>} values For its gaps, such as {number}.
 */
export function worded(phrase, values = {}) {
  const text = Object.keys(DATA.wording).includes(phrase) ? DATA.wording[phrase] : phrase;
  return text.replace(
    /\{(\w+)\}/g,
    (gap, name) => Object.keys(values).includes(name) ? `${values[name]}` : gap,
  );
}
