// The note beside a line. Its words live in a shadow tree: the browser's editing cannot move or copy them out of
// that, and CodeMirror never reads into it. So a note's text cannot become the program's.
import * as cm from "./codemirror.js";
import { button, el } from "./parts.js";

const styles = new CSSStyleSheet();
styles.replaceSync([...document.querySelector('link[href="style.css"]').sheet.cssRules].map((rule) => rule.cssText).join("\n"));

export class Note extends cm.WidgetType {
  constructor(row, problems, editor) {
    super();
    Object.assign(this, { row, problems, editor, key: JSON.stringify([{ ...row, line: 0, last: 0 }, problems.map((each) => [each.message, each.fix])]) });
  }

  eq(other) {
    return other.key === this.key;
  }

  toDOM(view) {
    const { row, editor } = this;
    const host = el("span.note");
    const note = Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [styles] });
    const here = () => {
      const last = view.state.doc.lineAt(view.posAtDOM(host)).number; // lines may have been added above
      return { ...row, line: last - (row.last - row.line), last };
    };
    const rewrite = (exact) => () => editor.rewrite(here(), exact);
    if (row.pending) note.append(el("span.pending", {}, "Reading this line…"));
    if (row.says.length) note.append(el(row.infers ? "span.says.asks" : "span.says", {}, row.says.join(" ")));
    if (row.loose && row.exact.length) {
      const exact = row.exact.join("\n");
      const accepted = el("span.accepted", { title: "Accepted: saved in the lock file", role: "img", ariaLabel: "Accepted" }, "✓");
      const accept = row.accepted ? accepted : button("Accept", () => editor.actions.accept(row), ".small.primary");
      const correct = button("Correct", () => editor.actions.correct(here()), ".small.quiet");
      note.append(el("span.reading", {}, el("code", {}, exact), accept, correct, button("Rewrite", rewrite(exact), ".small.quiet")));
    }
    for (const { severity, message, fix } of this.problems) {
      const advice = row.suggestions.length ? fix.split("\n")[0] : fix;
      note.append(el(`span.problem.${severity}`, {}, el("b", {}, message), " ", advice));
    }
    note.append(...row.suggestions.map((exact) => el("span.reading", {}, button(exact, rewrite(exact), ".small.code"))));
    return host;
  }
}
