// The audit in the "Before you run" panel.
import { $, button, el, redraw } from "./parts.js";
import { goTo } from "./programs.js";

const FOLDED = ["depends", "loose", "undecoded"];
const ALWAYS = { infers: "Never.", reads: "Nothing.", writes: "Nothing.", network: "No pages or searches." };

export const namedServers = (servers) => [
  el("p", {}, "This folder names these servers. Starting one may install it. Agree only if you trust where the folder came from."),
  el("ul.findings", {}, servers.map((each) => el("li", {}, el("code", {}, each)))),
];

// A link to a line. It names the file unless that is `path`.
export function place(at, path) {
  return at.file === path ? button(`line ${at.line}`, () => goTo(at), ".place") : button(`${at.file}, line ${at.line}`, () => goTo(at), ".place.elsewhere");
}

function audited({ path, editor, readings }, { audit, sections, untrusted }, imported) {
  const finding = (each) => el("li", {}, place(each, path), el("code", {}, each.detail));
  const opened = (name) => $(`audit-${name}`)?.open ?? !FOLDED.includes(name);
  const section = ([name, heading]) => {
    const found = audit[name];
    if (!found.length) return name in ALWAYS && el("div.nothing", {}, el("h3", {}, heading), el("span.faint", {}, ALWAYS[name]));
    const summary = el("summary", {}, el("h3", {}, heading), el("span.count", {}, found.length));
    return el("details", { id: `audit-${name}`, open: opened(name) }, summary, el("ul.findings", {}, found.map(finding)));
  };
  const start = untrusted.length > 0 && el("div.card", {}, namedServers(untrusted), button("Start them", () => readings.of(editor.text, untrusted), ".small"));
  const incomplete = !audit.complete && el("p.card.warning", {}, "Some lines are not understood yet, so it may do more than this.");
  const mistakes = imported.map((each) => el("div.card.error", {}, place(each, path), el("b", {}, each.message), el("span", {}, each.fix)));
  return [incomplete, ...mistakes, start, ...Object.entries(sections).map(section)];
}

export function drawAudit({ shown }) {
  const found = shown?.readings.found;
  const imported = found?.problems.filter((each) => each.severity === "error" && each.line > 0 && each.file !== shown.path);
  redraw($("audit"), [shown?.draft.id, found?.audit, found?.untrusted, imported], () => found && audited(shown, found, imported));
}
