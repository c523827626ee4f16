// The handover: plain text to share, copy or print, with the crew's own notes at its head.

/** @import { Question } from "./schema.d.ts" */
import { byId, element } from "../page/dom.js";
import { DATA, worded } from "./data.js";
import { patient, showAge } from "./patient.js";
import { server } from "./server.js";
import { overdueLine, showVersion, unusedLine } from "./version.js";

const MOST_ROWS = 12;

/** @type {{ entries: string[], result: string[] }} */
let latest = { entries: [], result: [] };

/**
 * Sweden writes the ISO form, 2025-03-04 14:05, which reads alike in any language.
 * @param {number} time
 */
const clock = (time) =>
  new Date(time).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });

/** @param {Question} note */
const noteOf = ({ key }) => patient.typed(`note.${key}`);

/**
 * @param {string[]} entries They owe nothing to the model, and so stay if it is withdrawn.
 * @param {string[]} result
 */
export function showHandover(entries, result) {
  latest = { entries, result };
  refreshHandover();
}

export function refreshHandover() {
  const { first, last } = patient;
  const time = first && last
    ? worded("Entered {first}, last changed {last}", { first: clock(first), last: clock(last) })
    : worded("Nothing entered yet");
  const notes = DATA.notes.filter(noteOf).map((note) => `${note.label}: ${noteOf(note)}`);
  const result = server.isWithdrawn
    ? [worded("No result: the model is withdrawn.")]
    : [...latest.result, ...DATA.standing, DATA.warning];
  const whole = [
    DATA.banner,
    time,
    ...notes,
    ...latest.entries,
    unusedLine(),
    ...result,
    `${worded("Model")}: ${DATA.model}`,
    overdueLine(),
    DATA.source && `${worded("Source")}: ${DATA.source}`,
    worded("Bedside research tool, not a certified device."),
  ];
  byId("handover").textContent = whole.filter(Boolean).join("\n");
  byId("copied").textContent = "";
  showVersion();
}

export function buildNotes() {
  byId("notes").hidden = !DATA.notes.length;
  if (DATA.notes.some(noteOf)) byId("notes").setAttribute("open", "");
  byId("note-fields").replaceChildren(...DATA.notes.map((note) => {
    const input = element("textarea", {
      id: `note-${note.key}`,
      rows: 1,
      autocomplete: "off",
      spellcheck: false,
      value: noteOf(note),
    });
    input.oninput = () => {
      showWhole(input);
      patient.enter(`note.${note.key}`, input.value.trim() || null);
      showAge();
      refreshHandover();
    };
    return element(
      "div",
      {},
      element("label", { htmlFor: input.id }, note.label),
      input,
    );
  }));
  showWholeNotes();
}

/** @param {HTMLTextAreaElement} field */
function showWhole(field) {
  field.rows = 1;
  while (field.scrollHeight > field.clientHeight && field.rows < MOST_ROWS) field.rows++;
}

const showWholeNotes = () => byId("notes").querySelectorAll("textarea").forEach(showWhole);

// The clipboard API exists only on secure pages, which a plain-HTTP server's are not. The older
// command works there, but only at once within the tap, and on iOS only from a text field.
async function copy() {
  const text = byId("handover").textContent;
  const field = element("textarea", { value: text, readOnly: true });
  byId("copy").after(field);
  field.focus({ preventScroll: true });
  field.setSelectionRange(0, text.length);
  let isCopied = document.execCommand("copy");
  field.remove();
  byId("copy").focus();
  if (!isCopied && navigator.clipboard) {
    isCopied = await navigator.clipboard.writeText(text).then(() => true, () => false);
  }
  if (!isCopied) getSelection()?.selectAllChildren(byId("handover"));
  byId("copied").textContent = isCopied
    ? worded("Copied")
    : worded("Selected: copy it from the menu");
}

async function share() {
  try {
    await navigator.share({ text: byId("handover").textContent });
  } catch (error) {
    const isCancelled = error instanceof Error && error.name === "AbortError";
    if (!isCancelled) byId("copied").textContent = worded("Could not share: use Copy");
  }
}

export function startHandover() {
  byId("notes").ontoggle = showWholeNotes;
  byId("share").hidden = !navigator.share;
  byId("share").onclick = share;
  byId("copy").onclick = copy;
  byId("print").onclick = () => print();
  byId("to-handover").onclick = () => {
    byId("handover-section").scrollIntoView();
    byId("copy").focus({ preventScroll: true });
  };
}
