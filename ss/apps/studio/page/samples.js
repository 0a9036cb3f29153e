// A job that still reads the shipped samples asks for the user's own files, and which of their columns is which.
import { dialog } from "./dialog.js";
import { pickFiles } from "./files.js";
import { page } from "./model.js";
import { $, button, el, fill, get, post, redraw } from "./parts.js";

const key = (name) => name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
const option = (value, label = value) => el("option", { value }, label);

function places(is_folder) {
  const own = page.listing.data.filter((path) => !path.startsWith("examples/"));
  return is_folder ? [...new Set(own.map((path) => path.split("/").slice(0, -1).join("/") || "."))] : own;
}

// The fields for one sample, and a function that gives what was chosen in them.
function question({ path, is_folder, columns }) {
  const name = path.split("/").at(-1);
  const file = el("select", { onchange: () => askColumns() });
  const mapping = el("div.mapping");
  const list = (chosen = "") => (fill(file, option("", "Keep the sample"), places(is_folder).map((each) => option(each))), (file.value = chosen));
  async function askColumns() {
    const wanted = file.value;
    file.setCustomValidity(wanted && columns.length ? "Its columns are still being read." : "");
    fill(mapping);
    if (!file.validationMessage) return;
    const theirs = await get("columns", { path: wanted }).catch((error) => error);
    if (wanted !== file.value) return;
    file.setCustomValidity(theirs.message ?? "");
    const field = (ours) => {
      const select = el("select", { name: ours, required: true }, option("", "Choose a column…"), theirs.map((each) => option(each)));
      select.value = theirs.find((each) => key(each) === key(ours)) ?? "";
      return el("label", {}, el("span", {}, `Which column is ${ours}?`), select);
    };
    fill(mapping, theirs instanceof Error ? el("p.unfit", {}, theirs.message) : columns.map(field));
  }
  list();
  const add = !is_folder && button("Add a file…", () => pickFiles(false).then(([added]) => (list(added), askColumns())), ".small");
  const chosen = () => ({ file: file.value, columns: Object.fromEntries([...mapping.querySelectorAll("select")].map((each) => [each.name, each.value])) });
  return { path, chosen, node: el("fieldset", {}, el("label", {}, el("span", {}, `In place of ${name}`), file), add, mapping) };
}

async function useOwn({ path, editor }) {
  const text = editor.text;
  const questions = (await post("samples", { path, text })).map(question);
  const check = async () => {
    const own = Object.fromEntries(questions.map((each) => [each.path, each.chosen()]).filter(([, chosen]) => chosen.file));
    editor.replaceAll((await post("use_own", { path, text: editor.text, own })).text);
  };
  await dialog({ title: "Use your own files", body: questions.map((each) => each.node), yes: "Use them", check });
}

export function drawSamples({ shown }) {
  const asks = Boolean(shown?.readings.found?.lines.some((row) => row.loose && row.source.includes("examples/data/")));
  $("samples").hidden = !asks;
  redraw($("samples"), asks, () => asks && [el("span", {}, "This job works on sample files. Which of yours should it use?"), button("Use my own files…", () => useOwn(page.shown), ".small.primary")]);
}
