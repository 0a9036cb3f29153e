// The "This run" panel, and the mark on the line that runs.
import { place } from "./before.js";
import { keepButton } from "./cases.js";
import { $, badge, button, counted, duration, el, fill, money, redraw } from "./parts.js";
import { showRuns } from "./past.js";
import { questionForm } from "./question.js";
import { drawPart, drawRegisters, figure } from "./shown.js";
import { resume, undo } from "./starting.js";
import { revealTab, showTab } from "./tabs.js";
import { drawFiles } from "./written.js";

const logged = { number: null, count: 0 }; // what #output holds
let introduced = null; // the last run that opened this panel; a quick one may be drawn before it is known to be ours

function progress({ status, running, path, at, calls, tokens, cost, seconds, trial, dry, reusing }) {
  const tried = trial && el("span.badge.stopped", {}, `trial: first ${trial} items${dry ? ", no file changed" : ""}`);
  return [
    el("div.row", {}, badge(status), el("b", {}, path), tried, reusing && el("span.badge.done", {}, "reusing answers")),
    el("div.figures", {}, figure(calls.toLocaleString(), "model calls"), figure(tokens.toLocaleString(), cost ? `tokens, cost ${money(cost)}` : "tokens"), figure(duration(seconds), "time")),
    status !== "done" && at.turns > 1 && el("div.row", {}, el("progress", { max: at.turns, value: at.turn - 1 }), el("small", {}, `item ${at.turn} of ${at.turns}`)),
    running && at.line > 0 && el("code.current", {}, `${at.file === path ? "" : `${at.file}, `}line ${at.line}: ${at.source}`),
  ];
}

function drawOutput({ number, count, lines, run }) {
  const log = $("output");
  if (logged.number === number && logged.count === count) return;
  const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 30;
  const fresh = logged.number === number ? Math.min(count - logged.count, lines.length) : lines.length;
  if (fresh === lines.length) fill(log);
  log.append(...lines.slice(lines.length - fresh).map((each) => (each.table ? drawPart(each.table) : el(`pre.${each.kind}`, {}, each.text))));
  while (log.children.length > lines.length) log.firstChild.remove();
  if (count > lines.length) log.prepend(el("pre.note", {}, `The end of ${counted(count, "line")}. For all of them: strusky replay ${run}`));
  if (following) log.scrollTop = log.scrollHeight;
  Object.assign(logged, { number, count });
}

function ending({ run, status, trial, problems, resumable, undoable }) {
  const problem = (each) => el("div.card.error", {}, each.line > 0 && place(each), el("b", {}, each.message), el("span", {}, each.fix));
  const goOn = resumable && el("div.row", {}, button("Resume this run", () => resume(run), ".small.primary"), el("small", {}, "No finished call is repeated."));
  const inspect = run && status !== "disconnected" && button("See the values at a line", () => (revealTab("past"), showRuns({ resume, undo }, run)), ".small");
  return [...problems.map(problem), goOn, el("div.row", {}, undoable && button("Undo this run", () => undo(run), ".small"), status === "done" && !trial && keepButton(run), inspect)];
}

function made({ results, dry, number }) {
  if (results.trouble) return el("p.card.error", {}, results.trouble);
  const registers = drawRegisters(results.registers, results.file_count > 0);
  const leading = results.registers.filter((each) => each.kind === "score").length;
  return [...registers.slice(0, leading), ...drawFiles(results, dry ? number : 0), ...registers.slice(leading)];
}

function point({ path, editor, editedAt }, { status, running, problems, at, seenAt }) {
  const where = problems[0] ?? at;
  const holds = (running || ["failed", "stopped"].includes(status)) && where.file === path && editedAt < seenAt;
  editor.point(holds ? where.line : 0, problems.length ? "failed-here" : "running-here");
}

export function drawRun({ run, shown }) {
  if (!run) return;
  const typing = shown?.editedAt > run.seenAt; // then the keyboard and the view stay where they are
  if (introduced !== run.number && (run.running || run.mine)) {
    introduced = run.number;
    showTab("live");
  }
  redraw($("progress"), [run.number, run.status, run.seconds], () => progress(run));
  drawOutput(run);
  const moved = redraw($("ending"), [run.number, run.status, run.undoable, run.resumable, run.mine], () => !run.running && ending(run));
  if (moved && run.mine && !typing && !$("live").hidden) revealTab("live");
  redraw($("results"), [run.number, run.results?.status, run.results?.files], () => run.results && made(run));
  const asks = run.question !== null;
  const focused = document.activeElement;
  const inField = focused.matches("input:not([type=checkbox]), textarea") && focused.offsetParent; // or its next keys would answer
  const stays = (typing || inField) && !$("question").contains(focused);
  if (redraw($("question"), asks && [run.number, run.asking], () => asks && questionForm(run)) && asks) {
    (stays ? showTab : revealTab)("live");
    $("output").scrollTop = $("output").scrollHeight;
    if (!stays) $("question").querySelector("input, .first-focus").focus();
  }
  if (shown) point(shown, run);
}
