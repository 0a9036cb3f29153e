// The files that a run wrote, live or past, each with what is in it.
import { button, counted, el, fill, get, token } from "./parts.js";
import { drawPart, enlarge } from "./shown.js";

const OPEN_AT_FIRST = 3;
const RAW = /\.eml$/i; // shown as it is stored, which is seldom what one came to see
// For each state of a file: what is said of it, and whether it can be downloaded and shown.
const STATES = {
  same: { offered: true, shown: true },
  changed: { remark: "changed since this run", offered: true, shown: true },
  gone: { remark: "deleted or moved since this run" },
  undone: { remark: "undone" },
  withheld: { remark: "the studio does not open this file" },
  trial: { shown: true },
  unkept: { remark: "no copy was kept to show" },
};

// `which` names the file for api/preview. Of two sheets that are on their way, the one picked last is shown.
function contents(which) {
  const node = el("div.contents", {}, el("p.faint", {}, "Opening…"));
  let wanted;
  async function load(name) {
    wanted = name;
    const { sheets = [], sheet, parts } = await get("preview", { ...which, sheet: name }).catch((error) => ({ parts: [{ kind: "note", text: error.message }] }));
    if (wanted !== name) return;
    const hadFocus = node.contains(document.activeElement);
    const pick = (each) => Object.assign(button(each, () => load(each), ".small"), { ariaPressed: each === sheet });
    fill(node, sheets.length > 1 && el("div.sheets", { role: "group", ariaLabel: "Sheets" }, sheets.map(pick)), parts.map(drawPart));
    if (hadFocus) node.querySelector('[aria-pressed="true"]')?.focus();
  }
  load("");
  return node;
}

function file({ path, state }, number, open) {
  const { remark, offered, shown } = STATES[state];
  const which = state === "trial" ? { path, number } : { path };
  const name = offered ? el("a.download", { href: `api/download?${new URLSearchParams({ path, token })}`, download: "" }, path) : el("span", {}, path);
  const body = el("div");
  const show = (on) => {
    Object.assign(toggle, { textContent: on ? "Hide" : "Show", ariaExpanded: on });
    fill(body, on && contents(which));
  };
  const toggle = button("", () => show(!body.firstChild), ".small");
  if (shown) show(open);
  const head = el("div.file-head", {}, el("div.row", {}, name, remark && el("span.badge", {}, remark)), shown && [toggle, enlarge(path, () => contents(which))]);
  return el("div.file", { role: "group", ariaLabel: path }, head, body);
}

// `trial` is the number of the live run, if that was a trial.
export function drawFiles({ files, file_count }, trial = 0) {
  if (!file_count) return [];
  const opened = files.filter((each) => STATES[each.state].shown && !RAW.test(each.path)).slice(0, OPEN_AT_FIRST);
  const more = file_count > files.length && el("p.faint", {}, `and ${counted(file_count - files.length, "more file")}`);
  return [el("h3", {}, trial ? "What this trial would have written" : "Files written"), ...files.map((each) => file(each, trial, opened.includes(each))), more];
}
