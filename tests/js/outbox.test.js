import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

// Just enough of a browser. Its storage lists its keys as its own properties.
const storage = Object.create({
  getItem: (name) => storage[name] ?? null,
  setItem: (name, value) => Object.assign(storage, { [name]: value }),
  removeItem: (name) => delete storage[name],
});
Object.defineProperty(globalThis, "localStorage", { value: storage });
const realTimeout = setTimeout;
Object.assign(globalThis, {
  location: { pathname: "/pda/" },
  document: { documentElement: { lang: "en" } },
  addEventListener: () => {},
  setTimeout: (run, ms) => realTimeout(run, ms / 1000),
});
const { deliver, giveUp, insist, kept, stopSending, underway } = await import("../../static/phone/outbox.js");

const LOST = "lost";
const DONE = [200, { id: 1 }];
const no = (status, code, details) => [status, { code, message: code, details }];
const letter = (more) => ({ key: "k1", path: "/move", body: { to: "D-01" }, ...more });
let keys;

/** The server's replies, in turn. A function runs in place of one, and loses it. */
function serve(...replies) {
  keys = [];
  globalThis.fetch = async (_path, { headers }) => {
    keys.push(headers["Idempotency-Key"]);
    const reply = replies.shift();
    if (typeof reply === "function") reply();
    if (!Array.isArray(reply)) throw new TypeError("Failed to fetch");
    return new Response(JSON.stringify(reply[1]), { status: reply[0] });
  };
}

beforeEach(() => {
  for (const name of Object.keys(storage)) delete storage[name];
});

test("it is kept before it is sent, and sent under one key until it is judged", async () => {
  let keptMeanwhile;
  const look = () => {
    keptMeanwhile = kept().length;
  };
  serve(look, no(502, "X"), no(429, "THROTTLED"), no(409, "BUSY"), no(409, "MOVING", { pending: true }), DONE);
  assert.deepEqual(await deliver(letter()), { id: 1 });
  assert.deepEqual([keptMeanwhile, keys, kept(), underway.size], [1, Array(6).fill("k1"), [], 0]);
});

test("a verdict ends it, also after a lost answer", async () => {
  serve(LOST, no(409, "LOCATION_OCCUPIED"));
  await assert.rejects(deliver(letter()), { code: "LOCATION_OCCUPIED", inDoubt: false });
  assert.deepEqual(kept(), []);
});

test("maintenance turns away a first attempt, but a draft waits it out", async () => {
  serve(no(503, "MAINTENANCE"));
  await assert.rejects(deliver(letter()), { code: "MAINTENANCE", inDoubt: false });
  assert.deepEqual(kept(), []);
  serve(no(503, "MAINTENANCE"), DONE);
  assert.ok(await deliver(letter({ background: true })));
});

test("its doubt outlasts a reload and a sign-in", async () => {
  serve(LOST, LOST);
  await assert.rejects(deliver(letter(), { attempts: 2 }), { code: "NO_ANSWER" });
  serve(no(401, "NOT_AUTHENTICATED"));
  await assert.rejects(deliver(letter()), { status: 401, inDoubt: true });
  serve(DONE);
  assert.ok(await deliver(kept()[0]));
  assert.deepEqual([keys, kept()], [["k1"], []]);
});

test("losing access after a lost answer is no verdict on the first attempt", async () => {
  serve(LOST, no(403, "PERMISSION_DENIED"));
  await assert.rejects(deliver(letter()), { inDoubt: true });
  serve(no(403, "PERMISSION_DENIED"));
  await assert.rejects(deliver(letter()), { inDoubt: false });
});

test("it is not sent again once the server may have forgotten its key", async () => {
  serve(LOST);
  await assert.rejects(deliver(letter(), { attempts: 1 }));
  storage["outbox:/pda/:k1"] = JSON.stringify({ ...kept()[0], doubtedSince: Date.now() - 7 * 86_400_000 });
  serve(DONE);
  await assert.rejects(deliver(letter()), { code: "TOO_OLD" });
  assert.deepEqual([keys, kept()], [[], []]);
});

test("signing out keeps it unsent, even between its requests, and giving up forgets it", async () => {
  serve(DONE, DONE);
  const attempt = async (post) => {
    await post("/photo", {}, "photo");
    stopSending();
    return post("/record", {}, "k1");
  };
  await assert.rejects(deliver(letter(), { attempt }), { code: "SIGNED_OUT" });
  assert.deepEqual([keys, kept().length], [["photo"], 1]);
  serve(() => giveUp("k1"), DONE);
  await assert.rejects(deliver(letter()), { code: "GIVEN_UP", inDoubt: true });
  assert.deepEqual([keys.length, kept()], [1, []]);
});

test("a password is sent again but never kept", async () => {
  let stored;
  const look = () => {
    stored = Object.keys(storage);
  };
  serve(look, DONE);
  await insist("/login", { password: "secret" });
  assert.deepEqual([stored, keys.length, new Set(keys).size], [[], 2, 1]);
});

test("a read that is refused after a lost answer leaves no doubt", async () => {
  serve(LOST, no(404, "NOT_FOUND"));
  await assert.rejects(insist("/lookup"), { code: "NOT_FOUND", inDoubt: false });
});
