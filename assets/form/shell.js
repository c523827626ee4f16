// What every form has: one patient's entries and their age, and the result table.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const MINUTE = 60_000;
const STALE_AFTER = 30 * MINUTE;
const FORGET_AFTER = 12 * 60 * MINUTE;
const RANGE = DATA.has90Range ? "90% range" : "range";
const byId = (id) => document.getElementById(id);
const worded = (phrase) => (Object.keys(DATA.wording).includes(phrase) ? DATA.wording[phrase] : phrase);

// Text goes in as text nodes, so a name is never taken for markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function percent(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : `${Math.round(share * 100)}%`;
}

const span = (low, high) => (percent(low) === percent(high) ? percent(low) : `${percent(low).replace("%", "")}–${percent(high)}`);
const clock = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

const patient = {
  entries: {},
  first: null,
  last: null,
  previous: null, // whom "New patient" cleared, until the next entry

  // Entries belong to one tab. An installed form has one window, which the phone may close.
  stored(action) {
    try {
      const installed = matchMedia("(display-mode: standalone)").matches;
      return action(installed ? localStorage : sessionStorage, `bedside-${DATA.id}`);
    } catch {
      return null; // storage is blocked: the form works, but a reload clears it
    }
  },
  save() {
    const { entries, first, last, previous } = this;
    this.stored((store, key) => (first || previous ? store.setItem(key, JSON.stringify({ entries, first, last, previous })) : store.removeItem(key)));
  },
  restore() {
    Object.assign(this, this.stored((store, key) => JSON.parse(store.getItem(key))));
    this.forgetOld();
  },
  // True if anything was. There is a previous patient only while there is no entry.
  forgetOld() {
    const isOld = (kept) => Boolean(kept?.last) && Date.now() - kept.last > FORGET_AFTER;
    if (!isOld(this) && !isOld(this.previous)) return false;
    this.previous = null;
    this.clear();
    return true;
  },
  enter(key, value) {
    this.previous = null;
    server.checkSoon();
    if (value === null) delete this.entries[key];
    else this.entries[key] = value;
    if (!Object.keys(this.entries).length) return this.clear();
    this.last = Date.now();
    this.first ??= this.last;
    this.save();
  },
  clear() {
    Object.assign(this, { entries: {}, first: null, last: null });
    this.save();
  },
  startAnother() {
    const { entries, first, last } = this;
    if (first) this.previous = { entries, first, last };
    this.clear();
  },
  undo() {
    Object.assign(this, this.previous, { previous: null });
    this.save();
  },
};

function ago(time) {
  const minutes = Math.floor((Date.now() - time) / MINUTE);
  if (minutes < 1) return "just now";
  return minutes < 60 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ${minutes % 60} min ago`;
}

// The age is that of the first entry, so that a new tap cannot make old findings look fresh.
function showAge() {
  const stale = patient.first && Date.now() - patient.first > STALE_AFTER;
  let text = patient.first ? `First entry ${ago(patient.first)}` : "Nothing entered yet";
  if (patient.first && ago(patient.first) !== ago(patient.last)) text += `, last ${ago(patient.last)}`;
  byId("age").textContent = stale ? `${text}. Still the same case?` : text;
  byId("age").className = stale ? "alert" : "aside";
  byId("age").hidden = Boolean(patient.previous);
  byId("undo").hidden = !patient.previous;
}

// rows: [{name, colour, baseRate, chance, low, high}]; low and high may be absent.
function showChances(title, rows) {
  const ranged = rows[0].low !== undefined;
  const cells = (tag, ...texts) => texts.map((text) => element(tag, {}, text));
  const head = element("tr", {}, ...cells("th", title), ...cells("td", "chance", ...(ranged ? [RANGE] : []), "base rate"));
  // The result stays in view, so it must stay small. What does not fit is told of, never cut off.
  const room = innerWidth >= 760 ? 10 : 4;
  const shown = rows.length > room ? [...rows].sort((a, b) => b.chance - a.chance) : rows;
  const rest = rows.length > room ? shown.splice(room - 1) : [];
  const body = shown.map((row) => {
    const [fill, mark] = [element("i"), element("b")];
    Object.assign(fill.style, { width: `${row.chance * 100}%`, background: row.colour });
    mark.style.left = `${row.baseRate * 100}%`;
    return element("tr", {},
      element("th", { scope: "row" }, row.name, element("div", { className: "track" }, fill, mark)),
      element("td", { className: "chance" }, percent(row.chance)),
      ...cells("td", ...(ranged ? [span(row.low, row.high)] : []), percent(row.baseRate)));
  });
  byId("figures").replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  showActions(rows);
  if (rest.length) byId("figures").append(element("p", { className: "aside" }, `${rest.length} more classes, the highest at ${percent(rest[0].chance)}: see the handover.`));
}

function chanceLines(rows) {
  const lines = rows.map(({ name, chance, low, high, baseRate }) =>
    `  ${name}  ${percent(chance)} (${low === undefined ? "" : `${RANGE} ${span(low, high)}, `}base rate ${percent(baseRate)})`);
  return [...lines, ...actionLines(rows)];
}

// One tap for each answer, with "not assessed" chosen until another is.
function choices(key, legend, answers, unknown, onChange) {
  const choice = (text, value) => {
    const input = element("input", { type: "radio", name: `entry-${key}`, checked: (patient.entries[key] ?? null) === value });
    input.onchange = () => { patient.enter(key, value); onChange(); };
    return element("label", { className: value === null ? "choice unknown" : "choice" }, input, worded(text));
  };
  const all = [...answers.map(([text, value]) => choice(text, value)), choice(unknown, null)];
  return element("fieldset", { id: `entry-${key}` }, element("legend", {}, legend), element("div", { className: "choices" }, ...all));
}

// Beside each question that is never suggested, under its label.
function showCautions() {
  for (const [key, { text, tone }] of Object.entries(DATA.cautions ?? {})) {
    byId(`entry-${key}`).closest("fieldset, .field").firstChild.after(element("p", { className: `caution ${tone}`, dir: "auto" }, worded(text)));
  }
}

// Takes the publisher's words from a newer copy of this page. The entries and the cursor stay.
function takeEdition(page) {
  const { id, selectionStart, selectionEnd } = document.activeElement;
  Object.assign(DATA, JSON.parse(page.getElementById("data").textContent));
  document.title = page.title;
  for (const part of page.querySelectorAll("[data-worded]")) byId(part.id).replaceChildren(...part.childNodes);
  redraw();
  byId(id)?.focus({ preventScroll: true });
  if (typeof selectionStart === "number") byId(id)?.setSelectionRange(selectionStart, selectionEnd);
}

let redraw;

function startForm(buildInputs, update) {
  redraw = () => { buildInputs(); showCautions(); handover.buildNotes(); update(); };
  patient.restore();
  redraw();
  byId("new-patient").onclick = () => { patient.startAnother(); redraw(); document.body.scrollIntoView(); };
  byId("undo").onclick = () => { patient.undo(); redraw(); };
  handover.start();
  const tick = () => {
    if (patient.forgetOld()) redraw();
    showAge();
  };
  setInterval(tick, 5000);
  document.addEventListener("visibilitychange", tick);
  keepResultSmall();
  server.start();
}
