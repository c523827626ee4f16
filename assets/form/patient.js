// One patient's entries, and their age.

/** @import { Entries, Named } from "./schema.d.ts" */
import { byId } from "../page/dom.js";
import { byName, byPlace, slots } from "./carrying.js";
import { DATA, worded } from "./data.js";
import { server } from "./server.js";

/**
 * @typedef {object} Kept
 * @property {Entries} entries
 * @property {Named} unused entered in another version, and not taken by this one
 * @property {boolean} isCarried from another version
 * @property {number | null} first
 * @property {number | null} last
 */
/** @typedef {Kept & { named: Named, stamp: string }} Stored */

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

/** @returns {Kept} */
const nobody = () => ({ entries: {}, unused: {}, isCarried: false, first: null, last: null });

/** @type {(kept: Kept) => Stored} */
const packed = ({ entries, unused, isCarried, first, last }) => {
  const named = { ...unused, ...byName(entries) };
  return { entries, unused, isCarried, first, last, named, stamp: DATA.stamp };
};

/**
 * Entries without a stamp are from before forms had versions, and so from the first.
 * @param {Stored} kept
 * @returns {Kept}
 */
function unpacked({ named = {}, stamp, ...kept }) {
  const isOurs = stamp ? stamp === DATA.stamp : DATA.version === 1;
  return { ...nobody(), ...kept, ...(!isOurs && { ...byPlace(named), isCarried: !!kept.first }) };
}

export const patient = {
  ...nobody(),
  /** @type {Kept | null} whom "New patient" cleared, until the next entry */
  previous: null,

  /** @param {string} key */
  typed(key) {
    return String(this.entries[key] ?? "");
  },
  asStored() {
    return { ...packed(this), previous: this.previous && packed(this.previous) };
  },
  save() {
    stored((store, key) =>
      this.first || this.previous
        ? store.setItem(key, JSON.stringify(this.asStored()))
        : store.removeItem(key)
    );
  },
  // The history takes the entries across even where storage is blocked.
  reloadWithEntries() {
    history.replaceState(this.asStored(), "");
    location.reload();
  },
  restore() {
    const kept = history.state ?? stored((store, key) => JSON.parse(store.getItem(key) ?? "null"));
    if (history.state) history.replaceState(null, "");
    if (!kept) return;
    Object.assign(this, unpacked(kept), { previous: kept.previous && unpacked(kept.previous) });
    this.save();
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
    delete this.unused[slots().find((slot) => slot.key === key)?.name ?? ""];
    if (!Object.keys({ ...this.entries, ...this.unused }).length) return this.clear();
    this.last = Date.now();
    this.first ??= this.last;
    this.save();
  },
  clear() {
    Object.assign(this, nobody());
    this.save();
  },
  startAnother() {
    const { entries, unused, isCarried, first, last } = this;
    if (first) this.previous = { entries, unused, isCarried, first, last };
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
  if (minutes < 1) return worded("just now");
  return minutes < 60
    ? worded("{minutes} min ago", { minutes })
    : worded("{hours} h {minutes} min ago", {
      hours: Math.floor(minutes / 60),
      minutes: minutes % 60,
    });
}

// The age is that of the first entry, so that a new tap cannot make old findings look fresh.
export function showAge() {
  const { first, last, previous } = patient;
  const stale = first && Date.now() - first > STALE_AFTER;
  let text = first
    ? worded("First entry {when}", { when: ago(first) })
    : worded("Nothing entered yet");
  if (first && last && ago(first) !== ago(last)) {
    text += `, ${worded("last {when}", { when: ago(last) })}`;
  }
  byId("age").textContent = stale ? `${text}. ${worded("Still the same case?")}` : text;
  byId("age").className = stale ? "alert" : "aside";
  byId("age").hidden = Boolean(previous);
  byId("undo").hidden = !previous;
}
