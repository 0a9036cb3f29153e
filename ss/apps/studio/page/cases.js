// Tests: keeping a run that was right, and holding the program to it. And two runs side by side.
import { dialog } from "./dialog.js";
import { changed, page } from "./model.js";
import { $, badge, button, counted, duration, el, fill, get, moment, money, post, redraw, table } from "./parts.js";

const verdicts = new WeakMap(); // by program: { text, cases } once its tests have run

export function keepButton(run) {
  const keep = async () => {
    const name = el("input", { ariaLabel: "The test's name", required: true, value: `Run of ${new Date().toLocaleDateString("sv")}` });
    const about = el("p", {}, "Its inputs, the files that it read, its answers and its results are saved beside the program. A test of the same name is replaced.");
    if (!(await dialog({ title: "Keep this run as a test", body: [about, name], yes: "Keep it", check: () => post("keep", { run, name: name.value.trim() }) }))) return;
    await page.shown?.readings.refresh();
    await dialog({ title: "It is kept", body: el("p", {}, 'After an edit, press "Run the tests" under "Before you run".'), no: null });
  };
  return button("This run was right: keep it", keep, ".small");
}

async function runTests(program) {
  const text = program.editor.text;
  await program.draft.save();
  if (program.draft.dirty) throw new Error(`${program.path} is not saved, so it cannot be tested.`);
  if (program.readings.found.lines.some((row) => row.loose && !(row.exact.length && row.accepted))) throw new Error("Accept each new line's reading first.");
  verdicts.set(program, { text, cases: await post("test", { path: program.path }) });
  changed();
}

export function drawTests({ shown }) {
  const names = shown?.readings.found?.cases ?? [];
  const cases = shown && verdicts.get(shown)?.text === shown.editor.text ? verdicts.get(shown).cases : [];
  const verdict = ({ name, said }) => el(said.length ? "div.card.error" : "div.card", {}, el("span.row", {}, el("b", {}, name), badge(said.length ? "differs" : "same")), said.map((each) => el("span", {}, each)));
  redraw($("tests"), [shown?.draft.id, names, cases], () => names.length > 0 && [el("div.row", {}, el("h3", {}, counted(names.length, "test")), button("Run the tests", () => runTests(shown), ".small")), ...cases.map(verdict)]);
}

function sideBySide({ runs, compared, count, differing }) {
  const row = (name, text) => [name, ...runs.map(text)];
  const score = (name) => row(`Score: ${name}`, ({ scores }) => (scores[name] ? `${scores[name].right} of ${scores[name].total}` : "–"));
  const figures = [
    row("Program", (run) => run.file), row("Model", (run) => run.models.join(", ") || "–"), row("Model calls", (run) => run.model_calls.toLocaleString()),
    row("Tokens", (run) => run.tokens.toLocaleString()), row("Cost", (run) => (run.cost ? money(run.cost) : "–")), row("Time", (run) => (run.seconds === null ? "–" : duration(run.seconds))),
    ...[...new Set(runs.flatMap((run) => Object.keys(run.scores)))].map(score),
  ];
  const rows = differing.map(({ line, text, answers }) => [String(line), text, ...answers.map((each) => each ?? "(not asked)")]);
  return [
    table({ columns: ["", "This run", "The other"], rows: figures, total: 0 }),
    el("h3", {}, `${count.toLocaleString()} of ${counted(compared, "answer")} differ`),
    count > 0 && table({ columns: ["Line", "Row", "This run", "The other"], rows, total: count }),
  ];
}

export async function compareWith(first) {
  const others = (await get("history")).runs.filter((run) => run.id !== first && run.model_calls !== null);
  const result = el("div.contents");
  const show = async () => {
    const second = choice.value;
    const parts = await get("compare", { first, second }).then(sideBySide, (error) => el("p.card.error", {}, error.message));
    if (second === choice.value) fill(result, parts);
  };
  const choice = el("select", { ariaLabel: "The other run", onchange: show }, others.map((run) => el("option", { value: run.id }, `${run.file}, ${moment(run.started)}`)));
  if (others.length) show();
  await dialog({ title: "Compare with another run", body: others.length ? [choice, result] : el("p", {}, "There is no other run yet."), yes: "Close", no: null });
}
