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

/** @param {string} phrase */
export const worded = (
  phrase,
) => (Object.keys(DATA.wording).includes(phrase) ? DATA.wording[phrase] : phrase);
