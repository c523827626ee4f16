// Keeps one form for use without signal. The server is asked first, so a withdrawal takes effect.
const PAGE = self.registration.scope;
const PATIENCE = 3000;

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open(PAGE).then((cache) => cache.add(PAGE)).then(() => self.skipWaiting()));
});

self.addEventListener("fetch", (event) => {
  if (event.request.mode === "navigate" && event.request.url.split(/[?#]/)[0] === PAGE) event.respondWith(freshOrKept());
});

async function freshOrKept() {
  const cache = await caches.open(PAGE);
  try {
    const response = await fetch(PAGE, { signal: AbortSignal.timeout(PATIENCE) });
    if (response.status === 410) {
      await caches.delete(PAGE);
      await self.registration.unregister();
      return response;
    }
    if (response.ok) await cache.put(PAGE, response.clone());
  } catch {
    // No signal: the kept page is the answer.
  }
  return (await cache.match(PAGE)) ?? Response.error();
}
