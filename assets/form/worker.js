// Keeps one form for use without signal. A slow answer is not waited for, but it still takes effect.
// It imports nothing, since some phones cannot run a service worker that is a module.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PAGE = worker.registration.scope;
const PATIENCE = 500;

worker.addEventListener("install", (event) => {
  event.waitUntil(refresh().then(() => worker.skipWaiting()));
});

// From a page that finds no copy of itworker.
worker.addEventListener("message", (event) => {
  event.waitUntil(refresh().then(() => event.source?.postMessage("tried")));
});

worker.addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (
    event.request.mode !== "navigate" || url.origin + url.pathname !== PAGE ||
    url.search === "?sign-in"
  ) return;
  const fresh = refresh();
  event.waitUntil(fresh);
  event.respondWith(freshOrKept(fresh));
});

/**
 * Not a proxy's sign-in page, nor its error.
 * @param {Response} response
 */
const isForm = (response) => response.ok && response.headers.has("x-bedside-form");
/** @param {Response} response */
const isWithdrawal = (response) => response.status === 410;

// The server's response, or null without signal.
async function refresh() {
  const response = await fetch(PAGE, { redirect: "manual", cache: "no-store" }).catch(() => null);
  if (!response) return null;
  if (isWithdrawal(response)) await caches.delete(PAGE);
  // A full device, or a signal lost half way, leaves the earlier copy.
  if (isForm(response)) {
    await caches.open(PAGE).then((cache) => cache.put(PAGE, response.clone())).catch(() => {});
  }
  return response;
}

/** @param {Promise<Response | null>} fresh */
async function freshOrKept(fresh) {
  const early = await Promise.race([fresh, new Promise((resume) => setTimeout(resume, PATIENCE))]);
  if (early && (isForm(early) || isWithdrawal(early))) return early;
  return (await caches.match(PAGE, { ignoreVary: true })) ?? (await fresh) ?? Response.error();
}
