// The folder's runs, a page at a time. Each run keeps its own button through every refresh.
import { $, button, el, get, redraw } from "./parts.js";
import { heading } from "./past-parts.js";

export class RunList {
  #buttons = new Map();
  #passed = []; // the last run of each newer page
  #asked = 0;
  #runs = el("div.stack");
  #empty = el("p.faint", {}, "Looking for runs…");
  #newer = button("← Newer runs", () => this.#turn(this.#passed.slice(0, -1)), ".quiet");
  #older = button("Older runs →", () => this.#turn([...this.#passed, this.#runs.lastChild.value]), ".quiet");
  #text = el("input", { type: "search", placeholder: "Find a run by its program, input or output", ariaLabel: "Find a run", oninput: () => ((this.#passed = []), this.refresh()) });
  node = el("div.stack", {}, this.#text, this.#newer, this.#empty, this.#runs, this.#older);

  constructor(open) {
    this.open = open;
    this.#newer.hidden = this.#older.hidden = true;
  }

  focus(id) {
    this.#buttons.get(id)?.focus({ preventScroll: true });
  }

  async refresh() {
    const mine = ++this.#asked;
    const { runs, more } = await get("history", { before: this.#passed.at(-1) ?? "", text: this.#text.value });
    if (mine !== this.#asked) return;
    const ids = new Set(runs.map((run) => run.id));
    for (const [id, node] of this.#buttons) {
      if (ids.has(id)) continue;
      node.remove();
      this.#buttons.delete(id);
    }
    runs.forEach((run, at) => this.#place(run, this.#runs.children[at] ?? null));
    this.#empty.textContent = this.#text.value.trim() ? "No run has that." : this.#passed.length ? "There are no older runs." : "Nothing has run in this folder yet.";
    this.#empty.hidden = runs.length > 0;
    this.#newer.hidden = !this.#passed.length;
    this.#older.hidden = !more;
  }

  #place(run, next) {
    const node = this.#buttons.get(run.id) ?? el("button.run", { value: run.id, onclick: () => this.open(run.id) });
    this.#buttons.set(run.id, node);
    redraw(node, run, () => heading(run));
    if (node !== next) this.#runs.insertBefore(node, next);
  }

  async #turn(passed) {
    this.#passed = passed;
    await this.refresh();
    $("past").scrollTop = 0;
    this.#runs.firstChild?.focus();
  }
}
