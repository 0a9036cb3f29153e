// The note beside a line. Its words live in a shadow tree: the browser's editing cannot move or copy them out of
// that, and CodeMirror never reads into it. So a note's text cannot become the program's.
import * as cm from "./codemirror.js";
import { button, el } from "./parts.js";

const styles = new CSSStyleSheet();
styles.replaceSync([...document.querySelectorAll('link[rel="stylesheet"]')].flatMap((link) => [...link.sheet.cssRules]).map((rule) => rule.cssText).join("\n"));

const WAITS = "Not read yet: it may build on a line above that was not understood.";

const outcomeOf = ({ result, doubts, notes }) => [
  result && el("span.outcome", {}, result),
  ...doubts.map((each) => el("span.doubt", {}, `Check: ${each}`)),
  ...notes.map((each) => el("span.remark", {}, each)),
];

export class Note extends cm.WidgetType {
  // `outcome` is what the preview made of the line, if it has got that far.
  constructor(row, problems, outcome, editor) {
    super();
    const key = JSON.stringify([{ ...row, line: 0, last: 0 }, problems.map((each) => [each.message, each.fix]), { ...outcome, line: 0 }]);
    Object.assign(this, { row, problems, outcome, editor, key });
  }

  eq(other) {
    return other.key === this.key;
  }

  toDOM(view) {
    const { row, outcome, editor } = this;
    const host = el("span.note");
    const note = Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [styles] });
    const here = () => {
      const last = view.state.doc.lineAt(view.posAtDOM(host)).number; // lines may have been added above
      return { ...row, line: last - (row.last - row.line), last };
    };
    host.onclick = (event) => event.composedPath().some((each) => each.tagName === "BUTTON") || editor.goTo(here().line);
    const rewrite = (exact) => () => editor.rewrite(here(), exact);
    const tries = outcome?.triable && button("Try on 3 rows", () => editor.actions.tryInfer(here()), ".small.quiet");
    const parts = [
      row.pending && el("span.pending", {}, "Reading this line…"),
      row.waits && el("span", {}, WAITS),
      ...(outcome ? outcomeOf(outcome) : []),
      row.says.length > 0 && el(row.infers ? "span.says.asks" : "span.says", {}, row.says.join(" ")),
      row.loose && row.exact.length ? this.#reading(here, rewrite, tries) : tries && el("span.actions", {}, tries),
      ...this.#refusal(here),
      ...row.suggestions.map((exact) => el("span.reading", {}, button(exact, rewrite(exact), ".small.code"))),
      outcome?.tried && this.#tried(outcome.tried),
    ];
    note.append(...parts.filter(Boolean));
    return host;
  }

  #reading(here, rewrite, tries) {
    const { row, editor } = this;
    const exact = row.exact.join("\n");
    const accepted = el("span.accepted", { title: "Accepted: saved in the lock file", role: "img", ariaLabel: "Accepted" }, "✓");
    const accept = row.accepted ? accepted : button("Accept", () => editor.actions.accept(row), ".small.primary");
    const form = el("span.exact", { hidden: !editor.exactShown.has(row.source) }, el("code", {}, exact), button("Rewrite", rewrite(exact), ".small.quiet"));
    const toggle = button("Exact form", () => {
      editor.exactShown[form.hidden ? "add" : "delete"](row.source);
      toggle.ariaExpanded = !(form.hidden = !form.hidden);
      editor.view.requestMeasure();
    }, ".small.quiet");
    toggle.ariaExpanded = !form.hidden;
    return el("span.reading", {}, accept, button("Correct", () => editor.actions.correct(here()), ".small.quiet"), toggle, tries, form);
  }

  // A line's problems. A doubtful one has a button for each reading, with what that would give.
  #refusal(here) {
    const { row, outcome, editor } = this;
    const problem = ({ severity, message, fix }) => {
      const advice = row.choices.length ? "Choose what you mean, or say it in other words." : row.suggestions.length ? fix.split("\n")[0] : fix;
      return el(`span.problem.${severity}`, {}, el("b", {}, message), " ", advice);
    };
    const choice = ({ english, exact }, at) =>
      button([el("span", {}, english), ...(outcome?.choices[at] ? outcomeOf(outcome.choices[at]) : [])], () => editor.actions.choose(here(), exact.join("\n")), ".option");
    const refused = row.loose && !row.exact.length && !row.pending && !row.waits;
    return [...this.problems.map(problem), ...row.choices.map(choice), refused && el("span.actions", {}, button("Correct", () => editor.actions.correct(here()), ".small.quiet"))];
  }

  #tried({ asking, trouble, answers }) {
    if (!answers) return el(asking ? "span.pending" : "span.doubt", {}, trouble ?? "Asking the model…");
    return el("span.tried", {}, answers.flatMap(([prompt, answer]) => [el("span.asked", { title: prompt }, prompt.trim().split("\n").at(-1)), el("b", {}, answer)]));
  }
}
