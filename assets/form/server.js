// All that a form has to do with its server: requests, edits, versions, withdrawal, and the
// copy for use without signal.

/** @import { Answer, Entries } from "./schema.d.ts" */
import { byId } from "../page/dom.js";
import { DATA, dataOf, worded } from "./data.js";

const PATIENCE = 45_000;
const CHECK_EVERY = 10_000;
const LONGEST_WAIT = 60_000;

const address = () => new URL("./", location.href).href;

/**
 * Doubles with each failure, and is spread out so that many forms do not return together.
 * @param {number} wait
 * @param {number} failures
 */
const backedOff = (wait, failures) =>
  Math.min(wait * 2 ** failures, LONGEST_WAIT) * (0.75 + Math.random() / 4);

/** @param {Response} response */
const asJson = (response) => response.json();

export const server = {
  isWithdrawn: false,
  failures: { post: 0, check: 0 },
  isChecking: false,
  lastCheck: 0,
  nextCheck: 0,
  /** @type {(page: Document) => void} */
  onEdition() {},
  onVersion() {},
  onWithdrawal() {},

  /**
   * What did not come is absent. A redirect is a proxy's, and is not followed.
   * @template T
   * @param {string} path
   * @param {(response: Response) => Promise<T>} read
   * @param {RequestInit} options
   * @returns {Promise<{ response?: Response, answer?: T | null }>}
   */
  async request(path, read, options = {}) {
    const limit = new AbortController(); // Safari before 16 lacks AbortSignal.timeout
    const timer = setTimeout(() => limit.abort(), PATIENCE);
    try {
      const response = await fetch(path, {
        ...options,
        redirect: "manual",
        cache: "no-store",
        signal: limit.signal,
      });
      if (response.status === 410) this.withdraw();
      return { response, answer: response.ok ? await read(response).catch(() => null) : null };
    } catch {
      return {};
    } finally {
      clearTimeout(timer);
    }
  },

  /**
   * The server's answer, or null if there was none.
   * @param {Entries} entries
   * @returns {Promise<Answer | null>}
   */
  async predict(entries) {
    const gone = { refusal: worded("This model is no longer available.") };
    if (this.isWithdrawn) return gone;
    const { response, answer } = await this.request(`predict?stamp=${DATA.stamp}`, asJson, {
      method: "POST",
      body: JSON.stringify(entries),
    });
    if (response && [410, 422].includes(response.status)) return gone;
    if (response?.status === 409) this.check(); // another version has replaced this one
    this.failures.post = answer ? 0 : this.failures.post + 1;
    return answer ?? null;
  },
  retryDelay() {
    return backedOff(2500, this.failures.post);
  },

  // Asks whether the form is still published, and in these words. It sends no entry, and the form
  // never waits for it.
  async check() {
    if (!DATA.canBeWithdrawn || this.isWithdrawn || this.isChecking || document.hidden) return;
    clearTimeout(this.nextCheck);
    this.isChecking = true;
    const { response, answer } = await this.request("status", asJson);
    if (answer?.edition && answer.edition !== DATA.edition) await this.fetchEdition();
    this.isChecking = false;
    this.lastCheck = Date.now();
    this.failures.check = answer?.published ? 0 : this.failures.check + 1;
    byId("sign-in").hidden = !(response?.type === "opaqueredirect" || response?.status === 401);
    this.nextCheck = setTimeout(() => this.check(), backedOff(CHECK_EVERY, this.failures.check));
  },
  // If this fails, the next check tries again.
  async fetchEdition() {
    const { response, answer } = await this.request("./", (response) => response.text());
    if (!answer || !response?.headers.has("x-bedside-form")) return;
    await renewKeptCopy(new Response(answer, response)).catch(() => {}); // a full device keeps the earlier copy
    const page = new DOMParser().parseFromString(answer, "text/html");
    // After an upgrade of Bedside, the new page's data may not suit this script.
    const isSameScript = page.getElementById("script")?.textContent === byId("script").textContent;
    if (isSameScript && dataOf(page).stamp === DATA.stamp) this.onEdition(page);
    else this.onVersion();
  },
  checkSoon() {
    if (!this.failures.check && Date.now() - this.lastCheck > 2000) this.check();
  },

  withdraw() {
    this.isWithdrawn = true;
    document.body.classList.add("withdrawn");
    byId("withdrawn").textContent = worded(
      "This form has been withdrawn. Do not use any result that it gave.",
    );
    this.onWithdrawal();
    globalThis.caches?.delete(address());
  },

  start() {
    if (location.search === "?sign-in") history.replaceState(null, "", address());
    for (const event of ["online", "pageshow"]) addEventListener(event, () => this.check());
    document.addEventListener("visibilitychange", () => this.check());
    this.check();
    keepForOffline().catch(() => {}); // the page then does not say that it is kept
  },
};

/**
 * Before any reload, which on a slow link is answered from that copy.
 * @param {Response} page
 */
async function renewKeptCopy(page) {
  if (!(await globalThis.caches?.has(address()))) return;
  await (await caches.open(address())).put(address(), page);
}

async function keepForOffline() {
  if (!DATA.installable || !navigator.serviceWorker) return;
  await navigator.serviceWorker.register("worker.js");
  const { active } = await navigator.serviceWorker.ready;
  const sayIfKept = async () => {
    const isKept = await caches.match(address(), { ignoreVary: true });
    byId("offline").textContent = isKept ? worded("Kept on this device.") : "";
    return isKept;
  };
  navigator.serviceWorker.onmessage = sayIfKept;
  if (!(await sayIfKept())) active?.postMessage("keep");
}
