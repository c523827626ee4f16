// One patient's entries, and their age.

/** @import { Entries } from "./schema.d.ts" */
import { byId } from "../page/dom.js";
import { DATA } from "./data.js";
import { server } from "./server.js";

/** @typedef {{ entries: Entries, first: number | null, last: number | null }} Kept */

const MINUTE = 60_000;
const STALE_AFTER = 30 * MINUTE;
const FORGET_AFTER = 12 * 60 * MINUTE;

/**
 * Entries belong to one tab. An installed form has one window, which the phone may close.
 * @template T
 * @param {(store: Storage, key: string) => T} action
 */
function stored(action) {
  try {
    const installed = matchMedia("(display-mode: standalone)").matches;
    return action(installed ? localStorage : sessionStorage, `bedside-${DATA.id}`);
  } catch {
    return null; // storage is blocked: the form works, but a reload clears it
  }
}

/** @param {Kept | null} kept */
const isOld = (kept) => (kept?.last ? Date.now() - kept.last > FORGET_AFTER : false);

export const patient = {
  /** @type {Entries} */
  entries: {},
  /** @type {number | null} */
  first: null,
  /** @type {number | null} */
  last: null,
  /** @type {Kept | null} whom "New patient" cleared, until the next entry */
  previous: null,

  /** @param {string} key */
  typed(key) {
    return String(this.entries[key] ?? "");
  },
  save() {
    const { entries, first, last, previous } = this;
    stored((
      store,
      key,
    ) => (first || previous
      ? store.setItem(key, JSON.stringify({ entries, first, last, previous }))
      : store.removeItem(key))
    );
  },
  restore() {
    Object.assign(this, stored((store, key) => JSON.parse(store.getItem(key) ?? "null")));
    this.forgetOld();
  },
  // True if anything was. There is a previous patient only while there is no entry.
  forgetOld() {
    if (!isOld(this) && !isOld(this.previous)) return false;
    this.previous = null;
    this.clear();
    return true;
  },
  /**
   * @param {string} key
   * @param {string | number | null} value
   */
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

/** @param {number} time */
function ago(time) {
  const minutes = Math.floor((Date.now() - time) / MINUTE);
  if (minutes < 1) return "just now";
  return minutes < 60
    ? `${minutes} min ago`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min ago`;
}

// The age is that of the first entry, so that a new tap cannot make old findings look fresh.
export function showAge() {
  const { first, last, previous } = patient;
  const stale = first && Date.now() - first > STALE_AFTER;
  let text = first ? `First entry ${ago(first)}` : "Nothing entered yet";
  if (first && last && ago(first) !== ago(last)) text += `, last ${ago(last)}`;
  byId("age").textContent = stale ? `${text}. Still the same case?` : text;
  byId("age").className = stale ? "alert" : "aside";
  byId("age").hidden = Boolean(previous);
  byId("undo").hidden = !previous;
}
