// Small pieces that every panel uses. Text only ever becomes text nodes, never markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
}

const drawn = new WeakMap();

// Fills a node only when `key` has changed, so that focus, selection and what is typed in it stay.
export function redraw(node, key, children) {
  const now = JSON.stringify(key);
  if (drawn.get(node) === now) return false;
  drawn.set(node, now);
  fill(node, ...[children()].flat());
  return true;
}

export const button = (label, onclick, kind = "") => el(`button${kind}`, { type: "button", onclick }, label);

export const [CHANGED, GONE] = [409, 410];

// Rejects with an Error that has the `status` of a refusal, or is marked `unreached`.
async function send(url, options) {
  let response;
  try {
    response = await fetch(url, { ...options, headers: { "x-token": token } });
  } catch {
    throw Object.assign(new Error("The studio is not running. Start it again with: strusky studio"), { unreached: true });
  }
  if (response.ok) return response.json();
  const said = await response.json().catch(() => ({ message: `The studio refused (${response.status}).`, fix: "Open the address that it printed." }));
  throw Object.assign(new Error(`${said.message} ${said.fix}`.trim()), { status: response.status });
}

export const get = (route, query = {}) => send(`api/${route}?${new URLSearchParams(query)}`);
export const post = (route, body = {}, options = {}) => send(`api/${route}`, { method: "POST", body: JSON.stringify(body), ...options });
export const upload = (file, more = {}) => send(`api/upload?${new URLSearchParams({ path: file.name, ...more })}`, { method: "POST", body: file });

// The browser's own store, which may be full or switched off. The server has whatever must not be lost.
function ifPossible(work, otherwise = null) {
  try {
    return work();
  } catch {
    return otherwise;
  }
}

const store = (name) => ({
  keys: () => ifPossible(() => Object.keys(window[name]), []),
  get: (key) => ifPossible(() => JSON.parse(window[name].getItem(key))),
  set: (key, value) => ifPossible(() => window[name].setItem(key, JSON.stringify(value))),
  remove: (key) => ifPossible(() => window[name].removeItem(key)),
});

export const [stored, storedForTab] = ["localStorage", "sessionStorage"].map(store);

export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const money = (sum) => sum.toLocaleString([], sum < 0.1 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const badge = (status) => el(`span.badge.${status}`, {}, status);

export function table({ columns, rows, total, width = 0, right = [] }) {
  const row = (cell, texts) => el("tr", {}, texts.map((text, at) => el(right[at] ? `${cell}.amount` : text.length > 32 ? `${cell}.long` : cell, {}, text)));
  const grid = el("table", {}, el("thead", {}, row("th", columns)), el("tbody", {}, rows.map((each) => row("td", each))));
  const more = total > rows.length && el("p.faint", {}, `The first ${rows.length} of ${counted(total, "row")}.`);
  const across = (rows[0] ?? columns).length;
  const wider = width > across && el("p.faint", {}, `The first ${across} of ${counted(width, "column")}.`);
  return el("div", {}, el("div.table", { tabIndex: 0 }, grid), more, wider);
}

// Unlike a cookie, what is stored here is shown to no other port.
export const token = new URLSearchParams(location.search).get("token") ?? ifPossible(() => localStorage.getItem("token")) ?? "";
ifPossible(() => localStorage.setItem("token", token));
