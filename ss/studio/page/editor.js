// The editor, with a note beside each line. What the notes say comes from the server.
import * as cm from "./codemirror.js";
import { button, el } from "./parts.js";

const KEYWORD = /^(?:if|elif|else|end|for each|while|try|on error|def|return|break|continue|halt|import|input|output)\b/i;

const language = cm.StreamLanguage.define({
  startState: () => ({ closer: null }),
  token(stream, state) {
    if (state.closer) {
      if (stream.match(/^\$(?:\{[^}]*\}|\p{L}[\p{L}\d_]*(?:\.\p{L}+)*)/u)) return "variableName";
      if (stream.match(state.closer)) state.closer = null;
      else if (!stream.match(/^\\./)) stream.next();
      return "string";
    }
    if (stream.eatSpace()) return null;
    const opening = !stream.string.slice(0, stream.pos).trim();
    const quote = stream.match(/^(?:"""|"|“)/);
    if (quote) state.closer = quote[0] === "“" ? /^[”"]/ : quote[0];
    if (quote || stream.match(/^'[^']*'/)) return "string";
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^\$\p{L}[\p{L}\d_.]*/u)) return "variableName";
    if (stream.match(/^%\p{L}[\p{L}\d_.-]*/u)) return "typeName";
    if (stream.match(/^\d+(?:\.\d+)?\b/)) return "number";
    if (stream.match(/^infer\b/i)) return "strong";
    if (opening && stream.match(KEYWORD)) return "keyword";
    if (!stream.match(/^[\p{L}\d_][\p{L}\d_'’#/.-]*/u)) stream.next();
    return null;
  },
});

const colours = cm.HighlightStyle.define(
  ["string", "comment", "variableName", "typeName", "number", "strong", "keyword"].map((name) => ({ tag: cm.tags[name], class: `t-${name}` })),
);

class Note extends cm.WidgetType {
  constructor(row, problems, actions) {
    super();
    Object.assign(this, { row, problems, actions, key: JSON.stringify([{ ...row, line: 0, last: 0 }, problems.map((each) => [each.message, each.fix])]) });
  }

  eq(other) {
    return other.key === this.key;
  }

  toDOM(view) {
    const { row, actions } = this;
    const note = el("span.note");
    const rewrite = (exact) => () => replaceStatement(view, view.posAtDOM(note), row.source, exact);
    if (row.pending) note.append(el("span.pending", {}, "Reading this line…"));
    if (row.says.length) note.append(el("span.says", {}, row.says.join(" ")));
    if (row.loose && row.exact.length) {
      const exact = row.exact.join("\n");
      const accept = row.accepted ? el("span.accepted", { title: "Accepted: saved in the lock file", role: "img", ariaLabel: "Accepted" }, "✓") : button("Accept", () => actions.accept([row]), ".small.primary");
      note.append(el("span.reading", {}, el("code", {}, exact), accept, button("Rewrite", rewrite(exact), ".small.quiet")));
    }
    for (const { severity, message, fix } of this.problems) {
      const advice = row.suggestions.length ? fix.split("\n")[0] : fix;
      note.append(el(`span.problem.${severity}`, {}, el("b", {}, message), " ", advice));
    }
    note.append(...row.suggestions.map((exact) => el("span.reading", {}, button(exact, rewrite(exact), ".small.code"))));
    return note;
  }
}

function replaceStatement(view, end, source, exact) {
  const from = view.state.doc.sliceString(0, end).lastIndexOf(source);
  if (from < 0 || view.state.doc.lineAt(from + source.length).to !== end) return;
  const indent = view.state.doc.lineAt(from).text.match(/^\s*/)[0];
  view.dispatch({ changes: { from, to: from + source.length, insert: exact.replaceAll("\n", `\n${indent}`) } });
  view.focus();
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
  notes = layer();
  cursor = layer();
  known = { tools: [], registers: [] };

  constructor(parent, actions) {
    this.actions = actions;
    this.view = new cm.EditorView({ parent });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  open(doc) {
    const keepIndent = (view) => {
      const indent = view.state.doc.lineAt(view.state.selection.main.head).text.match(/^\s*/)[0];
      view.dispatch(view.state.replaceSelection(`\n${indent}`), { scrollIntoView: true, userEvent: "input" });
      return true;
    };
    const shortcuts = [{ key: "Enter", run: keepIndent }, { key: "Mod-Enter", run: () => true }];
    const extensions = [
      cm.lineNumbers(), cm.history(), cm.drawSelection(), cm.EditorView.lineWrapping, language, cm.syntaxHighlighting(colours),
      cm.autocompletion({ override: [(context) => this.complete(context)], icons: false, selectOnOpen: false }), // or Enter after $n would type $name
      cm.keymap.of([...shortcuts, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.scrollMargins.of(() => ({ bottom: 80 })), // room for the note of the line being typed
      cm.placeholder('Type a line, such as: show "Hello"'),
      cm.EditorView.contentAttributes.of({ "aria-label": "Program" }),
      cm.EditorView.updateListener.of((update) => update.docChanged && this.actions.changed()),
      this.notes.field, this.cursor.field,
    ];
    this.view.setState(cm.EditorState.create({ doc, extensions }));
  }

  complete(context) {
    const typed = context.matchBefore(/[$%][\p{L}\d_.-]*/u);
    if (!typed) return null;
    const registers = this.known.registers.map((name) => ({ label: `$${name}` }));
    const tools = this.known.tools.map((tool) => ({ label: `%${tool.name}`, detail: tool.signature.slice(tool.name.length + 1), info: tool.about }));
    return { from: typed.from, options: (typed.text[0] === "$" ? registers : tools).filter((each) => each.label !== typed.text) };
  }

  line(number) {
    return this.view.state.doc.line(Math.max(1, Math.min(number, this.view.state.doc.lines)));
  }

  annotate(understood, problems) {
    this.known = understood;
    const marks = understood.lines.flatMap((row) => {
      const own = problems.filter((each) => each.line === row.line);
      const kind = own.some((each) => each.severity === "error") ? "unclear" : row.infers ? "infers" : "";
      const widget = cm.Decoration.widget({ widget: new Note(row, own, this.actions), side: 1 });
      return [widget.range(this.line(row.last).to), ...(kind ? [cm.Decoration.line({ class: kind }).range(this.line(row.line).from)] : [])];
    });
    this.notes.show(this.view, marks);
  }

  point(number, kind) {
    this.cursor.show(this.view, number ? [cm.Decoration.line({ class: kind }).range(this.line(number).from)] : []);
  }

  goTo(number) {
    this.view.dispatch({ selection: { anchor: this.line(number).from }, scrollIntoView: true });
    this.view.focus();
  }
}
