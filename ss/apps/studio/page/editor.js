// One program's editor. It keeps its text, undo history, cursor and scroll while another program's is on the page.
import * as cm from "./codemirror.js";
import { highlighting } from "./language.js";
import { Note } from "./notes.js";

const PLAIN_PATH = /^[\p{L}\d_./-]+$/u;
const quoted = (text) => `"${text.replace(/["\\$]/g, "\\$&").replaceAll("\n", "\\n")}"`;
export const pathInLine = (path) => (PLAIN_PATH.test(path) ? path : quoted(path));

const indentOf = (line) => line.text.match(/^\s*/)[0];

function keepIndent(view) {
  const indent = indentOf(view.state.doc.lineAt(view.state.selection.main.head));
  view.dispatch(view.state.replaceSelection(`\n${indent}`), { scrollIntoView: true, userEvent: "input" });
  return true;
}

// Left to the browser, typing over a selection that has notes in it can leave a stray line behind.
function typeOverSelection(event, view) {
  if (event.inputType !== "insertText" || !event.data || view.composing || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(event.data), { scrollIntoView: true, userEvent: "input.type" });
  return true;
}

function layer() {
  const set = cm.StateEffect.define();
  const field = cm.StateField.define({
    create: () => cm.Decoration.none,
    update: (marks, change) => change.effects.find((each) => each.is(set))?.value ?? marks.map(change.changes),
    provide: (self) => cm.EditorView.decorations.from(self),
  });
  return { field, show: (view, marks) => view.dispatch({ effects: set.of(cm.Decoration.set(marks, true)) }) };
}

export class Editor {
  #notes = layer();
  #pointer = layer();
  #pointed = "";
  #known = { tools: [], registers: [] };
  #scroll = null;
  #annotated = "";
  exactShown = new Set(); // the loose lines whose exact form has been asked for

  constructor(doc, cursor, actions) {
    this.actions = actions;
    const shortcuts = [{ key: "Enter", run: keepIndent }, { key: "Mod-Enter", run: () => true }];
    const extensions = [
      cm.lineNumbers(), cm.history(), cm.drawSelection(), cm.EditorView.lineWrapping, highlighting,
      cm.autocompletion({ override: [(context) => this.#complete(context)], icons: false, selectOnOpen: false }), // or Enter after $n would type $name
      cm.keymap.of([...shortcuts, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      cm.EditorView.scrollMargins.of(() => ({ bottom: 80 })), // room for the note of the line being typed
      cm.placeholder('Type a line, such as: open sales.xlsx'),
      cm.EditorView.contentAttributes.of({ "aria-label": "Program" }),
      cm.EditorView.updateListener.of((update) => {
        if (update.docChanged) (this.#annotated = ""), actions.edited();
        if (update.selectionSet) actions.moved(update.state.selection.main.head);
      }),
      this.#notes.field, this.#pointer.field,
    ];
    this.view = new cm.EditorView({ doc, selection: { anchor: Math.min(cursor, doc.length) }, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  mount(parent) {
    parent.append(this.view.dom);
    this.view.dispatch(this.#scroll ? { effects: this.#scroll } : { scrollIntoView: true });
  }

  unmount() {
    this.#scroll = this.view.scrollSnapshot();
    this.view.dom.remove();
  }

  // Changes only the stretch that differs, as a step that can be undone. A cursor inside it keeps its line and column.
  replaceAll(text) {
    const old = this.text;
    if (old === text) return;
    let [from, tail] = [0, 0];
    const most = Math.min(old.length, text.length);
    while (from < most && old[from] === text[from]) from++;
    while (from + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const { head } = this.view.state.selection.main;
    const line = this.view.state.doc.lineAt(head);
    this.view.dispatch({ changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) }, userEvent: "reload" });
    const now = this.#line(line.number);
    if (from < head && head < old.length - tail) this.view.dispatch({ selection: { anchor: Math.min(now.from + head - line.from, now.to) } });
  }

  // Puts other text in place of a statement, if that is still where its row says.
  rewrite({ line, last, source }, text) {
    const first = this.#line(line);
    const at = this.view.state.doc.sliceString(first.from, this.#line(last).to).indexOf(source);
    if (at < 0) throw new Error("That line has changed meanwhile, so it was left as it is.");
    const from = first.from + at;
    this.view.dispatch({ changes: { from, to: from + source.length, insert: text.replaceAll("\n", `\n${indentOf(first)}`) } });
    this.view.focus();
  }

  get line() {
    return this.view.state.doc.lineAt(this.view.state.selection.main.head).number;
  }

  annotate(found, problems, preview) {
    this.#known = found;
    const outcomes = preview.beside(found.lines);
    if (this.#annotated === (this.#annotated = JSON.stringify([found.lines, problems, outcomes]))) return;
    const marks = found.lines.flatMap((row, at) => {
      const own = [...problems.filter((each) => each.line === row.line), ...(outcomes[at]?.stops ? [outcomes[at].stops] : [])];
      const kind = own.some((each) => each.severity === "error") ? "unclear" : row.infers ? "infers" : "";
      const widget = cm.Decoration.widget({ widget: new Note(row, own, outcomes[at], this), side: 1 });
      return [widget.range(this.#line(row.last).to), ...(kind ? [cm.Decoration.line({ class: kind }).range(this.#line(row.line).from)] : [])];
    });
    this.#notes.show(this.view, marks);
  }

  // Marks the line that runs, or failed. Line 0 is none.
  point(number, kind) {
    if (this.#pointed === (this.#pointed = number ? `${number} ${kind}` : "")) return;
    this.#pointer.show(this.view, number ? [cm.Decoration.line({ class: kind }).range(this.#line(number).from)] : []);
  }

  goTo(number) {
    this.view.dispatch({ selection: { anchor: this.#line(number).from }, scrollIntoView: true });
    this.view.focus();
  }

  #line(number) {
    return this.view.state.doc.line(Math.max(1, Math.min(number, this.view.state.doc.lines)));
  }

  #complete(context) {
    const typed = context.matchBefore(/[$%][\p{L}\d_.-]*/u);
    if (!typed) return this.#completeWords(context);
    const registers = this.#known.registers.map((name) => ({ label: `$${name}` }));
    const tools = this.#known.tools.map((tool) => ({ label: `%${tool.name}`, detail: tool.signature.slice(tool.name.length + 1), info: tool.about }));
    return { from: typed.from, options: (typed.text[0] === "$" ? registers : tools).filter((each) => each.label !== typed.text) };
  }

  // Offers the columns and files whose names start with the word being typed. A name with a space or sign gets quotes.
  #completeWords(context) {
    const typed = context.matchBefore(/"?[\p{L}\d_./-]*/u);
    const word = typed.text.replace('"', "").toLowerCase();
    if (word.length < 2 && !context.explicit) return null;
    const { columns, files } = this.actions.words();
    const starts = (name) => name.toLowerCase() !== word && name.toLowerCase().split(/(?=\/)/).some((part, at) => part.slice(at && 1).startsWith(word) || name.toLowerCase().startsWith(word));
    const option = (detail, plain) => (label) => ({ label, detail, apply: plain.test(label) && typed.text[0] !== '"' ? label : quoted(label) });
    const options = [...columns.filter(starts).map(option("column", /^[\p{L}\d_ ]+$/u)), ...files.filter(starts).map(option("file", PLAIN_PATH))];
    return options.length ? { from: typed.from, options, filter: false } : null;
  }

  // Adds a line at the end.
  append(text) {
    const { length } = this.view.state.doc;
    const insert = `${length && !this.text.endsWith("\n") ? "\n" : ""}${text}\n`;
    this.view.dispatch({ changes: { from: length, insert }, selection: { anchor: length + insert.length }, scrollIntoView: true });
    this.view.focus();
  }
}
