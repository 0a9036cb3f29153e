// What the server makes of one program's text: first what is known at once, then what needs the model.
import { post } from "./parts.js";

const TAB = crypto.randomUUID(); // so that newer text cancels only this tab's reading
const [GLANCE_PAUSE, MODEL_PAUSE] = [250, 600];

export class Readings {
  found = null; // the latest analysis, which may be of slightly older text
  text = null; // the text that it is of
  trouble = null; // why there is no newer one, as with a damaged config
  #timer;
  #reading = null; // the model's reading that is under way
  #turn = 0;

  constructor(path, editor, changed) {
    Object.assign(this, { path, editor, changed });
  }

  edited() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), GLANCE_PAUSE);
  }

  // Never rejects: a failure becomes `trouble`.
  async refresh() {
    const text = this.editor.text;
    const fail = (trouble) => {
      if (text === this.editor.text) this.trouble = trouble;
      this.changed();
    };
    const quick = await this.#glance(text).catch(fail);
    if (!quick?.more || text !== this.editor.text) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#read(text).catch((error) => fail(Object.assign(error, { fromModel: true }))), MODEL_PAUSE);
  }

  // The whole analysis of just this text, or null if newer text has cancelled it. `servers` are agreed to first.
  async of(text, servers = []) {
    clearTimeout(this.#timer);
    const quick = await this.#glance(text);
    return quick.more || servers.length ? this.#read(text, servers) : quick;
  }

  async accept(text, rows) {
    await post("accept", { path: this.path, text, readings: Object.fromEntries(rows.map((row) => [row.source, row.exact])) });
    await this.refresh();
  }

  // Whether all that can be read of the editor's text has been.
  get settled() {
    return Boolean(this.found) && this.text === this.editor.text && !this.found.more;
  }

  async correct(row, exact) {
    await post("correct", { path: this.path, text: this.editor.text, line: row.line, readings: { [row.source]: exact.split("\n") } });
    await this.refresh();
  }

  async #glance(text) {
    const turn = ++this.#turn;
    const quick = await post("glance", { path: this.path, text });
    if (turn === this.#turn) this.#show(text, this.#withEarlierReadings(quick));
    return quick;
  }

  #read(text, servers = []) {
    if (this.#reading?.text === text && !servers.length) return this.#reading.answer;
    const answer = post("understand", { path: this.path, text, servers, tab: TAB })
      .then((full) => (full && this.#show(text, full), full))
      .finally(() => this.#reading?.answer === answer && (this.#reading = null));
    this.#reading = { text, answer };
    return answer;
  }

  // A line that the model has read keeps its note while other lines are typed.
  #withEarlierReadings(quick) {
    const earlier = new Map(this.found?.lines.filter((row) => row.loose && row.exact.length).map((row) => [row.source, row]));
    const keep = (row) => (row.pending && earlier.has(row.source) ? { ...earlier.get(row.source), line: row.line, last: row.last } : row);
    return { ...quick, lines: quick.lines.map(keep) };
  }

  #show(text, found) {
    if (text !== this.editor.text) return;
    Object.assign(this, { found, text, trouble: null });
    this.changed();
  }
}
