// A past run's lines. Choosing one, and a turn of its loop, shows the values there.
import { button, counted, el, fill, get } from "./parts.js";
import { drawPart, enlarge } from "./shown.js";

export class Lines {
  #asked = 0;
  #line = 0;
  #list = el("div.past-lines", { role: "group", ariaLabel: "Lines" });
  #turn = el("input", { type: "number", min: 1, ariaLabel: "Turn", onchange: () => this.#show(this.#line, Math.max(1, Math.trunc(this.#turn.value))) });
  #turns = el("small");
  #choice = el("label.row", { hidden: true }, "Turn", this.#turn, this.#turns);
  #values = el("div.stack", { id: "moment" });
  node = el("details", { id: "past-lines", ontoggle: () => this.node.open && this.#load() }, el("summary", {}, el("h3", {}, "Values at a line")), el("div.stack", {}, this.#list, this.#choice, this.#values));

  constructor(run) {
    this.run = run;
  }

  open() {
    this.node.open = true;
  }

  async #load() {
    const { lines, failed } = await get("past_lines", { run: this.run });
    const line = ([number, source]) => Object.assign(button([el("small", {}, number), el("code", {}, source)], () => this.#show(number, 1), number === failed ? ".trouble" : ""), { value: number });
    fill(this.#list, lines.map(line));
    if (failed) await this.#show(failed, 0);
  }

  // Turn 0 is the last.
  async #show(line, turn) {
    const mine = ++this.#asked;
    this.#line = line;
    for (const each of this.#list.children) each.ariaPressed = Number(each.value) === line;
    fill(this.#values, el("p.faint", {}, "Working them out from the run's journal…"));
    const found = await get("moment", { run: this.run, line, turn }).catch((error) => error);
    if (mine !== this.#asked) return;
    if (found instanceof Error) return fill(this.#values, el("p.card.error", {}, found.message));
    Object.assign(this.#turn, { value: found.turn, max: found.turns });
    this.#turns.textContent = `of ${counted(found.turns, "turn")}`;
    this.#choice.hidden = found.turns < 2;
    const value = (part) => el("div.value", { role: "group", ariaLabel: part.name }, el("div.row", {}, el("b", {}, part.name.replaceAll("_", " ")), part.kind === "table" && enlarge(part.name, () => el("div.contents", {}, drawPart(part)))), drawPart(part));
    const group = (title, parts) => (parts.length ? [el("small", {}, title), ...parts.map(value)] : []);
    const shown = [...group("Before the line", found.before), ...group("After it", found.after)];
    fill(this.#values, shown.length ? shown : el("p.faint", {}, found.turns ? "This line uses no named value." : "The run did not reach this line."));
  }
}
