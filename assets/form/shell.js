// What every form does around its questions and its result.

import { byId, element } from "../page/dom.js";
import { DATA, dataOf, worded } from "./data.js";
import { keepResultSmall } from "./fitting.js";
import { buildNotes, refreshHandover, startHandover } from "./handover.js";
import { patient, showAge } from "./patient.js";
import { server } from "./server.js";

// Beside each question that is never suggested, under its label.
function showCautions() {
  for (const [key, { text, tone }] of Object.entries(DATA.cautions)) {
    const caution = element("p", { className: `caution ${tone}`, dir: "auto" }, worded(text));
    byId(`entry-${key}`).closest("fieldset, .field")?.children[0].after(caution);
  }
}

/** @param {Element | null} field */
const isTyped = (field) =>
  field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;

/**
 * Takes the publisher's words from a newer copy of this page. The entries and the cursor stay.
 * @param {Document} page
 * @param {() => void} redraw
 */
function takeEdition(page, redraw) {
  const before = document.activeElement;
  const [start, end] = isTyped(before)
    ? [before.selectionStart, before.selectionEnd]
    : [null, null];
  Object.assign(DATA, dataOf(page));
  document.title = page.title;
  for (const part of page.querySelectorAll("[data-worded]")) {
    byId(part.id).replaceChildren(...part.childNodes);
  }
  redraw();
  const after = before && document.getElementById(before.id);
  after?.focus({ preventScroll: true });
  if (start !== null && isTyped(after)) after.setSelectionRange(start, end);
}

/**
 * @param {() => void} buildInputs
 * @param {() => void} update
 */
export function startForm(buildInputs, update) {
  const redraw = () => {
    buildInputs();
    showCautions();
    buildNotes();
    update();
  };
  patient.restore();
  redraw();
  byId("new-patient").onclick = () => {
    patient.startAnother();
    redraw();
    document.body.scrollIntoView();
  };
  byId("undo").onclick = () => {
    patient.undo();
    redraw();
  };
  startHandover();
  const tick = () => {
    if (patient.forgetOld()) redraw();
    showAge();
  };
  setInterval(tick, 5000);
  document.addEventListener("visibilitychange", tick);
  keepResultSmall();
  server.onEdition = (page) => takeEdition(page, redraw);
  server.onVersion = () => patient.reloadWithEntries();
  server.onWithdrawal = refreshHandover;
  server.start();
}
