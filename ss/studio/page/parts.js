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

export const button = (label, onclick, kind = "") => el(`button${kind}`, { type: "button", onclick }, label);

async function send(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("The studio is not running. Start it again with: strusky studio");
  }
  if (response.ok) return response.json();
  const said = await response.json().catch(() => ({ message: `The studio refused (${response.status}).`, fix: "Open the address that it printed." }));
  throw Object.assign(new Error(`${said.message} ${said.fix}`.trim()), { status: response.status });
}

export const get = (route, query = {}) => send(`api/${route}?${new URLSearchParams(query)}`);
export const post = (route, body = {}, options = {}) => send(`api/${route}`, { method: "POST", body: JSON.stringify(body), ...options });

export function banner(message, ...buttons) {
  $("banner").hidden = !message;
  fill($("banner"), el("span", {}, message), buttons);
}

export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
export const badge = (status) => el(`span.badge.${status}`, {}, status);

// Resolves to what was typed (or "" with no field), or to null if it was declined.
export function dialog({ title, body = [], field = false, yes = "OK", no = "Cancel" }) {
  const box = $("dialog");
  const input = field && el("input", { ariaLabel: title, autocomplete: "off" });
  const decline = button(no, () => box.close("no"));
  const buttons = el("div.buttons", {}, decline, el("button.primary", { value: "yes", autofocus: !field }, yes));
  fill(box, el("form", { method: "dialog" }, el("h2", { id: "dialog-title" }, title), body, input, buttons));
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => resolve(box.returnValue === "yes" ? (input ? input.value : "") : null);
  });
}

export function table({ columns, rows, total }) {
  const row = (cell, texts) => el("tr", {}, texts.map((text) => el(text.length > 32 ? `${cell}.long` : cell, {}, text)));
  const grid = el("table", {}, el("thead", {}, row("th", columns)), el("tbody", {}, rows.map((each) => row("td", each))));
  const more = total > rows.length && el("p.faint", {}, `The first ${rows.length} of ${counted(total, "row")}.`);
  return el("div", {}, el("div.table", { tabIndex: 0 }, grid), more);
}

export function downloads(paths) {
  const link = (path) => el("a.download", { href: `api/download?${new URLSearchParams({ path })}`, download: "" }, path);
  const more = paths.length > 100 && el("p.faint", {}, `and ${counted(paths.length - 100, "more file")} in the folder`);
  return paths.length ? [el("h3", {}, "Files written"), el("div.downloads", {}, paths.slice(0, 100).map(link)), more] : [];
}

export function showTab(name) {
  for (const each of ["before", "live", "past"]) {
    $(each).hidden = each !== name;
    Object.assign($(`tab-${each}`), { ariaSelected: each === name, tabIndex: each === name ? 0 : -1 });
  }
}
