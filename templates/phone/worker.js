// A phone page's service worker. The page and its static files come from the network while that answers,
// and else from the copy kept here. API answers and photos never enter this cache.
const CACHE = registration.scope;
const STATIC = new URL("{% load static %}{% get_static_prefix %}", location).href;
const PATIENCE_MS = 3000;
const LOOSELY = { ignoreVary: true, ignoreSearch: true };

// Without the release's hash, so that each file has one copy, which also serves a page of the next release.
const nameOf = (url) => url.replace(/\/static\/[0-9a-f]{12}\//, "/static/");
const isOurs = (url) => url.split(/[?#]/)[0] === registration.scope || url.startsWith(STATIC);
// Once the page itself had to come from the copy, its files do not wait for the network in turn.
let cutOff = false;

async function download(request) {
  const reply = await fetch(request);
  if (reply.status === 200) await (await caches.open(CACHE)).put(nameOf(reply.url), reply.clone());
  return reply;
}

async function answer(request) {
  const kept = await (await caches.open(CACHE)).match(nameOf(request.url), LOOSELY);
  if (!kept) return download(request);
  // Made anew, or a script would look for its imports under the address that it first had.
  const copy = new Response(kept.body, kept);
  const isPage = request.mode === "navigate";
  if (cutOff && !isPage) return copy;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const reply = await Promise.race([download(request).catch(() => {}), late]);
  if (isPage) cutOff = !reply?.ok;
  return reply?.ok ? reply : copy;
}

async function fill(urls) {
  const cache = await caches.open(CACHE);
  await Promise.all(urls.filter(isOurs).map(async (url) => (await cache.match(nameOf(url), LOOSELY)) ?? download(url)));
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("message", (event) => event.waitUntil(fill(event.data)));
addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && isOurs(event.request.url)) event.respondWith(answer(event.request));
});
