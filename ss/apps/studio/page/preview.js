// What each line of one program does to the user's data. It follows the readings, the inputs and the folder's files.
import { $, el, post, redraw } from "./parts.js";

const TAB = crypto.randomUUID();
const PAUSE = 200; // ms, after an input or a file has changed

export class Preview {
  found = null; // { text, lines, closing }, which may be of older text
  count = 0; // how many have come
  #wanted = "";
  #timer;
  #tried = new Map(); // by a line's text and those above it

  constructor(program, changed) {
    Object.assign(this, { program, changed });
  }

  // Asks anew if anything that it rests on differs. `stamp` stands for the folder's files.
  follow(stamp) {
    const { path, editor, readings, choices } = this.program;
    if (!readings.settled) return;
    const declared = ([name, value]) => value !== "" && readings.found.inputs.some((each) => each.name === name);
    const asked = { path, text: editor.text, inputs: Object.fromEntries(Object.entries(choices.inputs).filter(declared)), tab: TAB };
    const wanted = JSON.stringify([asked, stamp, readings.found.lines.map((row) => row.exact)]);
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#ask(asked, wanted), this.found?.text === asked.text ? PAUSE : 0);
  }

  // A large table is sampled first, for speed, and then taken whole.
  async #ask(asked, wanted, whole = false) {
    const found = await post("outcomes", { ...asked, whole }).catch((error) => ({ lines: [], closing: error.unreached ? [] : [`There is no preview: ${error.message}`] }));
    if (wanted !== this.#wanted || !found) return;
    this.found = { ...found, text: asked.text };
    this.count++;
    this.changed();
    if (found.partial && !whole) await this.#ask(asked, wanted, true);
  }

  // The outcome for each of these rows, as far as they and those above them are what was previewed.
  beside(rows) {
    const lines = this.found?.lines ?? [];
    const same = (row, at) => lines[at]?.source === row.source && String(lines[at].exact) === String(row.exact);
    const first = rows.findIndex((row, at) => !same(row, at));
    return lines.slice(0, first < 0 ? rows.length : first).map((each, at) => ({ ...each, tried: this.#tried.get(this.#upTo(at)) }));
  }

  #upTo(at) {
    return JSON.stringify(this.found.lines.slice(0, at + 1).map((each) => each.exact));
  }

  // The last line with a table, at or above the cursor.
  get chosen() {
    return this.found?.lines.findLast((each) => each.columns && each.line <= this.program.editor.line);
  }

  columns() {
    const above = this.found?.lines.filter((each) => each.line < this.program.editor.line) ?? [];
    return [...new Set(above.toReversed().flatMap((each) => each.columns ?? []))];
  }

  async tryInfer({ line }) {
    const { text, lines } = this.found;
    const key = this.#upTo(lines.findIndex((each) => each.line === line));
    if (this.#tried.get(key)?.asking) return;
    const show = (state) => (this.#tried.set(key, state), this.changed());
    show({ asking: true });
    show(await post("try_infer", { path: this.program.path, text, line }).then((answers) => ({ answers }), (error) => ({ trouble: error.message })));
  }
}

export function drawPreview({ shown, listing }) {
  shown?.preview.follow(listing.stamp);
  shown?.annotate();
  const closing = shown?.preview.found?.closing ?? [];
  redraw($("closing"), closing, () => closing.map((each) => el("p.card", {}, each)));
}
