// What the buttons beside a loose line do.
import { dialog } from "./dialog.js";
import { el } from "./parts.js";

export async function accept({ draft, editor, readings }, row) {
  await draft.save();
  await readings.accept(editor.text, [row]);
}

export async function choose({ draft, readings }, row, exact) {
  await draft.save();
  await readings.correct(row, exact);
}

export async function correct({ draft, editor, readings }, row) {
  const exact = el("textarea", { ariaLabel: "Exact form", value: row.reading.join("\n"), rows: row.reading.length + 2, spellcheck: false });
  const body = [
    el("p", {}, `Line ${row.line}: `, el("code", {}, row.source)),
    el("p", {}, "Reword the line in the editor, and it is read again. Or give its exact form here:"),
    exact,
  ];
  const check = () => draft.save().then(() => readings.correct(row, exact.value));
  const choice = await dialog({ title: "Correct this reading", body, yes: "Save the reading", other: "Replace my line with it", check });
  if (choice === "other") editor.rewrite(row, exact.value.trim());
}
