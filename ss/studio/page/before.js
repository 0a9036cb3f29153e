// The "Before you run" panel: the program's inputs, and its audit.
import { $, button, el, fill, showTab } from "./parts.js";

const FOLDED = ["depends", "loose", "undecoded"];
const ALWAYS = { infers: "Never.", reads: "Nothing.", writes: "Nothing.", network: "No pages or searches." };

function field({ name, type, default: fallback, about }, value = "") {
  const options = ["", "yes", "no"].map((each) => el("option", { value: each }, each || (fallback ? `as usual (${fallback})` : "choose…")));
  const control = type === "yes/no" ? el("select", {}, options) : el("input", { placeholder: fallback ?? (type === "file" ? "a file's name" : type ?? "") });
  Object.assign(control, { name, value, inputMode: type === "number" ? "decimal" : "text" });
  return el("label", {}, el("span", {}, name.replaceAll("_", " ")), about && el("small", {}, about), control);
}

export const givenInputs = () => Object.fromEntries([...new FormData($("inputs"))].filter(([, value]) => value !== ""));

// Says beside each field what is wrong with it, until it is edited. True if anything is.
export function showUnfit(unfit) {
  const controls = [...$("inputs").querySelectorAll("input, select")];
  const mark = (control, text) => {
    control.parentNode.querySelector(".unfit")?.remove();
    control.ariaInvalid = text ? "true" : null;
    if (text) control.after(el("small.unfit", { role: "alert" }, text));
  };
  for (const control of controls) {
    mark(control, Object.hasOwn(unfit, control.name) && unfit[control.name]);
    control.oninput = () => mark(control, "");
  }
  if (!Object.keys(unfit).length) return false;
  showTab("before");
  const first = controls.find((control) => control.ariaInvalid);
  first?.focus();
  first?.parentNode.scrollIntoView({ block: "nearest" });
  return true;
}

export const namedServers = (servers) => [
  el("p", {}, "This folder names these servers. Starting one may install it. Agree only if you trust where the folder came from."),
  el("ul.findings", {}, servers.map((each) => el("li", {}, el("code", {}, each)))),
];

let shownInputs = "";

export function showBefore({ inputs, audit, sections, untrusted }, { goTo, connect }) {
  if (JSON.stringify(inputs) !== shownInputs) {
    const typed = givenInputs();
    shownInputs = JSON.stringify(inputs);
    fill($("inputs"), inputs.length > 0 && el("h3", {}, "Inputs"), inputs.map((each) => field(each, typed[each.name])));
  }
  const finding = (each) => el("li", {}, button(`line ${each.line}`, () => goTo(each), ".place"), el("code", { title: each.file }, each.detail));
  const opened = (name) => $(`audit-${name}`)?.open ?? !FOLDED.includes(name);
  const section = ([name, heading]) => {
    const found = audit[name];
    if (!found.length) return name in ALWAYS && el("div.nothing", {}, el("h3", {}, heading), el("span.faint", {}, ALWAYS[name]));
    const summary = el("summary", {}, el("h3", {}, heading), el("span.count", {}, found.length));
    return el("details", { id: `audit-${name}`, open: opened(name) }, summary, el("ul.findings", {}, found.map(finding)));
  };
  const start = untrusted.length > 0 && el("div.card", {}, namedServers(untrusted), button("Start them", connect, ".small"));
  const incomplete = !audit.complete && el("p.card.warning", {}, "Some lines are not understood yet, so it may do more than this.");
  fill($("audit"), incomplete, start, Object.entries(sections).map(section));
}
