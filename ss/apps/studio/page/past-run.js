// One past run: how it ended, what it printed, its files and its calls.
import { compareWith, keepButton } from "./cases.js";
import { button, counted, el, fill, get, redraw, table } from "./parts.js";
import { Calls } from "./past-calls.js";
import { Lines } from "./past-lines.js";
import { heading } from "./past-parts.js";
import { drawRegisters } from "./shown.js";
import { drawFiles } from "./written.js";

const MOST_ROWS = 200;

export class RunView {
  #head = el("div.stack");
  #buttons = el("div.row");
  #files = el("div.stack", { id: "past-files" });
  #registers = el("div.stack", { id: "past-registers" });
  #output = el("div.card", { id: "past-output", tabIndex: 0 });
  #printed = el("div.stack", { hidden: true }, el("h3", {}, "Output"), this.#output);
  #read = "";

  constructor(id, actions, back) {
    Object.assign(this, { id, actions, calls: new Calls(id), lines: new Lines(id), back: button("← All runs", back, ".quiet") });
    this.node = el("div.stack", {}, this.back, this.#head, this.#buttons, this.lines.node, this.#printed, this.#files, this.#registers, this.calls.node);
  }

  focus() {
    this.back.focus();
  }

  async refresh() {
    const { files, file_count, entries, ...run } = await get("summary", { run: this.id });
    redraw(this.#head, run, () => describe(run));
    redraw(this.#buttons, [run.resumable, run.undoable, run.status], () => this.#offer(run));
    redraw(this.#files, [files, file_count], () => drawFiles({ files, file_count }));
    redraw(this.#registers, run.status, () => run.status === "done" && button("Show its tables, scores and charts", () => this.#showRegisters(), ".quiet"));
    const progress = JSON.stringify([run.status, run.ended, run.model_calls, entries]);
    if (progress === this.#read) return;
    const [printout, past] = await Promise.all(["printout", "past"].map((route) => get(route, { run: this.id })));
    this.#printed.hidden = !printout.lines.length;
    const scrolled = this.#output.scrollTop;
    redraw(this.#output, printout, () => output(printout, this.id));
    this.#output.scrollTop = scrolled;
    await this.calls.show(past);
    this.#read = progress;
  }

  // Only on request, since the server goes through the whole run again for them.
  async #showRegisters() {
    const say = (text) => el("p.faint", {}, text);
    fill(this.#registers, say("Working them out from the run's journal…"));
    const drawn = await get("registers", { run: this.id }).then(drawRegisters, (error) => [el("p.card.error", {}, error.message)]);
    fill(this.#registers, drawn.length ? drawn : say("It ended with no table, score or chart in a register."));
  }

  #offer({ resumable, undoable, status }) {
    const { id, actions } = this;
    return [resumable && button("Resume", () => actions.resume(id), ".small.primary"), undoable && actions.undo && button("Undo", () => actions.undo(id), ".small"), status === "done" && keepButton(id), button("Compare with…", () => compareWith(id), ".small")];
  }
}

function describe(run) {
  const inputs = Object.entries(run.inputs).map(([name, value]) => el("li", {}, el("b", {}, name.replaceAll("_", " ")), " ", value));
  return [...heading({ ...run, inputs: {} }), inputs.length > 0 && el("ul.card", { id: "past-inputs", ariaLabel: "Inputs" }, inputs), run.dry_run && el("small", {}, "It changed no file."), run.error && el("pre.card.error", {}, run.error)];
}

function output({ lines, cut }, id) {
  return [cut && el("pre.note", {}, `This is only the end. For all of it: strusky replay ${id}`), ...lines.map(line)];
}

function line([kind, text]) {
  const records = asRecords(text);
  if (!records) return el(`pre.${kind}`, {}, text);
  const shown = records.slice(0, MOST_ROWS);
  const columns = [...new Set(shown.flatMap(Object.keys))];
  const cell = (value = "") => (typeof value === "string" ? value : JSON.stringify(value));
  return table({ columns, rows: shown.map((row) => columns.map((name) => cell(Object.hasOwn(row, name) ? row[name] : ""))), total: records.length });
}

// A printed list of records. One with a number that JavaScript would round stays text.
function asRecords(text) {
  if (!text.startsWith("[{") || /: -?\d{16}/.test(text)) return null;
  try {
    const rows = JSON.parse(text);
    return rows.every((row) => row && typeof row === "object" && !Array.isArray(row)) ? rows : null;
  } catch {
    return null;
  }
}
