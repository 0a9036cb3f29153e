// A run's calls, and the search among them. Only the rows in view exist, so size costs little.
import { counted, duration, el, fill, get, redraw } from "./parts.js";
import { describe } from "./past-call.js";
import { Timeline } from "./past-timeline.js";

const ROW = 30;
const ROWS = 6;
const TYPING_PAUSE = 150;
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: ROWS, PageUp: -ROWS, End: Infinity, Home: -Infinity };
const TROUBLES = { failed: "failed", caught: "failed", started: "unfinished" };

export class Calls {
  #all = [];
  #found = [];
  #chosen = null;
  #searches = 0;
  #typing = 0;
  #timeline = new Timeline((call) => this.#choose(call));
  #text = el("input", { type: "search", placeholder: "Find a call by its text, or #number", ariaLabel: "Find a call" });
  #failures = el("input", { type: "checkbox", onchange: () => this.#find() });
  #count = el("small", { id: "calls-found", role: "status" });
  #rows = el("div.rows");
  #list = el("div.calls", { tabIndex: 0, role: "listbox", ariaLabel: "Calls", onscroll: () => this.#drawRows() }, this.#rows);
  #detail = el("div.stack", { id: "call" });

  constructor(run) {
    this.run = run;
    const filter = el("div.row", {}, el("label.check", {}, this.#failures, "Only failures and retries"), this.#count);
    this.node = el("div.stack", { hidden: true }, el("h3", {}, "Timeline"), this.#timeline.node, this.#text, filter, this.#list, this.#detail);
    this.#text.oninput = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#find(), TYPING_PAUSE);
    };
    this.#list.onkeydown = (event) => {
      if (!STEPS[event.key] || !this.#found.length) return;
      event.preventDefault();
      const next = this.#found.indexOf(this.#chosen) + STEPS[event.key];
      this.#choose(this.#found[Math.max(0, Math.min(next, this.#found.length - 1))]);
    };
  }

  // Takes the run's calls anew, keeping the search, the chosen call and the place in the list.
  async show({ calls, file: program }) {
    this.#all = calls.map(([key, line, tool, state, start, seconds, gist, file, tries], at) => {
      const trouble = TROUBLES[state] ?? (tries > 1 ? `${tries} tries` : "");
      return { number: at + 1, place: file === program ? `line ${line}` : `${file}, line ${line}`, key, tool, state, start, seconds, gist, trouble };
    });
    this.node.hidden = !calls.length;
    if (!calls.length) return;
    const kept = this.#all.find((call) => call.key === this.#chosen?.key);
    this.#timeline.lay(this.#all);
    if (!(await this.#search())) return;
    const first = this.#found.find((call) => call.state === "failed") ?? this.#found.find((call) => call.tool === "infer") ?? this.#found[0];
    await this.#choose(kept ?? first, !kept);
  }

  async #find() {
    if (await this.#search()) await this.#choose(this.#found[0]);
  }

  // False if a later search has overtaken this one. "12" finds call 12 and then the text; "#12" only the call.
  async #search() {
    const mine = ++this.#searches;
    const text = this.#text.value.trim();
    const numbered = /^#?\d[\d,]*$/.test(text) && this.#all[Number(text.replace(/\D/g, "")) - 1];
    let found = numbered ? [numbered] : [];
    if (!text) found = this.#all;
    else if (!(numbered && text.startsWith("#"))) {
      this.#count.textContent = "Searching…";
      const keys = new Set(await get("find", { run: this.run, text }));
      found = found.concat(this.#all.filter((call) => call !== numbered && keys.has(call.key)));
    }
    if (mine !== this.#searches) return false;
    this.#found = this.#failures.checked ? found.filter((call) => call.trouble) : found;
    this.#count.textContent = this.#found === this.#all ? "" : `${counted(this.#found.length, "call")} found`;
    this.#list.hidden = !this.#found.length;
    return true;
  }

  async #choose(call, reveal = true) {
    this.#chosen = call;
    this.#rows.style.height = `${this.#found.length * ROW}px`;
    const at = this.#found.indexOf(call);
    if (reveal && at >= 0) this.#list.scrollTop = Math.min(at * ROW, Math.max(this.#list.scrollTop, (at + 1 - ROWS) * ROW));
    this.#drawRows();
    this.#timeline.draw(call, this.#found);
    const whole = call && (await get("call", { run: this.run, key: call.key }));
    if (call === this.#chosen) redraw(this.#detail, [whole, call?.number], () => whole && describe({ ...call, ...whole }));
  }

  #drawRows() {
    const first = Math.min(Math.floor(this.#list.scrollTop / ROW), Math.max(0, this.#found.length - ROWS));
    this.#rows.style.paddingTop = `${first * ROW}px`;
    const row = (call) =>
      el("div", { role: "option", ariaSelected: call === this.#chosen, title: call.place, onclick: () => this.#choose(call) },
        el("small", {}, `#${call.number}`), el(call.tool === "infer" ? "b.t-strong" : "b", {}, call.tool), el("span", {}, call.gist),
        call.trouble ? el("small.trouble", {}, call.trouble) : el("small", {}, duration(call.seconds)));
    fill(this.#rows, this.#found.slice(first, first + ROWS + 2).map(row));
  }
}
