// A phone page's service worker. The page and its static files come from the network while that answers,
// and else from the copy kept here. API answers and photos never enter this cache.
const CACHE = registration.scope;
const STATIC = new URL("{% load static %}{% get_static_prefix %}", location).href;
const PATIENCE_MS = 3000;
const LOOSELY = { ignoreVary: true, ignoreSearch: true };

const isOurs = (url) => url.split(/[?#]/)[0] === registration.scope || url.startsWith(STATIC);
// Once the page itself had to come from the copy, its files do not wait for the network in turn.
let cutOff = false;

async function download(request) {
  const reply = await fetch(request);
  if (reply.status === 200) await (await caches.open(CACHE)).put(request, reply.clone());
  return reply;
}

async function answer(request) {
  const copy = await (await caches.open(CACHE)).match(request, LOOSELY);
  if (!copy) return download(request);
  const isPage = request.mode === "navigate";
  if (cutOff && !isPage) return copy;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const reply = await Promise.race([download(request).catch(() => {}), late]);
  if (isPage) cutOff = !reply?.ok;
  return reply?.ok ? reply : copy;
}

async function fill(urls) {
  const cache = await caches.open(CACHE);
  await Promise.all(urls.filter(isOurs).map(async (url) => (await cache.match(url, LOOSELY)) ?? download(url)));
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("message", (event) => event.waitUntil(fill(event.data)));
addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && isOurs(event.request.url)) event.respondWith(answer(event.request));
});
