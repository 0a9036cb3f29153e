// The form for the shown program's inputs. What is typed goes straight to that program's choices.
import { changed } from "./model.js";
import { $, button, el, redraw, upload } from "./parts.js";
import { revealTab } from "./tabs.js";

function control({ type, default: fallback }) {
  if (type !== "yes/no") return el("input", { placeholder: fallback ?? (type === "file" ? "a file's name" : type ?? ""), inputMode: type === "number" ? "decimal" : "text", autocomplete: "off" });
  return el("select", {}, ["", "yes", "no"].map((each) => el("option", { value: each }, each || (fallback ? `as usual (${fallback})` : "choose…"))));
}

// Lets a field take a file that is picked or dropped. The file is copied into the folder, and the field names the copy.
function acceptFiles(field, name, { choices }) {
  const take = ([file, ...more]) => {
    if (!file) return;
    const copying = more.length ? Promise.reject(new Error("This input takes one file. Drop just one.")) : upload(file);
    choices.pick(name, file.name, copying).then(changed);
    changed();
  };
  const onchange = () => {
    take(picker.files);
    picker.value = "";
  };
  const picker = el("input", { type: "file", hidden: true, onchange });
  field.append(el("div.row", {}, button("Choose a file…", () => picker.click(), ".small"), el("small.copy"), picker));
  field.ondragover = field.ondragleave = ({ type }) => void field.classList.toggle("dropping", type === "dragover");
  field.ondrop = (event) => {
    event.preventDefault(); // so that the page does not take it too
    field.classList.remove("dropping");
    take(event.dataTransfer.files);
  };
}

function fieldFor(input, program) {
  const { name, about, configured } = input;
  const oninput = ({ target }) => {
    program.choices.setInput(name, target.value);
    changed();
  };
  const label = el("label", {}, el("span", {}, name.replaceAll("_", " ")), about && el("small", {}, about), Object.assign(control(input), { name, oninput }));
  const field = el("div.field", {}, label, el("div.complaint"), configured && el("small", {}, "If left empty, it comes from [inputs] in the config."));
  if (input.takes_file) acceptFiles(field, name, program);
  return field;
}

function copyStatus(choices, name, value) {
  const copy = choices.copies.get(name);
  const giveUp = () => {
    choices.copies.delete(name);
    changed();
  };
  if (copy) return copy.failure ? button(`Do without ${copy.file}`, giveUp, ".small") : `Copying ${copy.file}…`;
  return value.startsWith("uploads/") ? "Runs use this copy. If you edit your file, choose it again." : "or drop one here";
}

export function drawInputs({ shown }) {
  const inputs = shown?.readings.found?.inputs ?? [];
  redraw($("inputs"), [shown?.draft.id, inputs], () => (inputs.length ? [el("h3", {}, "Inputs"), ...inputs.map((each) => fieldFor(each, shown))] : []));
  for (const each of $("inputs").querySelectorAll("[name]")) {
    const own = (record) => (Object.hasOwn(record, each.name) ? record[each.name] : "");
    const [copy, status] = [shown.choices.copies.get(each.name), each.closest(".field").querySelector(".copy")];
    const [value, unfit] = [own(shown.choices.inputs), copy?.failure ?? own(shown.choices.unfit)];
    if (status) redraw(status, [copy, value], () => copyStatus(shown.choices, each.name, value));
    if (each.value !== value) each.value = value;
    each.ariaInvalid = unfit ? "true" : null;
    redraw(each.closest(".field").querySelector(".complaint"), unfit, () => unfit && el("small.unfit", { role: "alert" }, unfit));
  }
}

export function pointOutUnfit() {
  revealTab("before");
  $("inputs").querySelector("[aria-invalid]")?.focus();
}
