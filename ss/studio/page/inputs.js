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
  const status = el("small", {}, "or drop one here");
  const take = async ([file, ...more]) => {
    if (!file) return;
    try {
      if (more.length) throw new Error("This input takes one file. Drop just one.");
      status.textContent = `Copying ${file.name}…`;
      choices.setInput(name, (await upload(file)).path);
      status.textContent = "Copied into this folder";
    } catch (error) {
      choices.unfit[name] = error.message;
      status.textContent = "";
    }
    changed();
  };
  const picker = el("input", { type: "file", hidden: true, onchange: () => take(picker.files).then(() => (picker.value = "")) });
  field.append(el("div.row", {}, button("Choose a file…", () => picker.click(), ".small"), status, picker));
  field.ondragover = field.ondragleave = ({ type }) => void field.classList.toggle("dropping", type === "dragover");
  field.ondrop = ({ dataTransfer }) => {
    field.classList.remove("dropping");
    take(dataTransfer.files);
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

export function drawInputs({ shown }) {
  const inputs = shown?.readings.found?.inputs ?? [];
  redraw($("inputs"), [shown?.draft.id, inputs], () => (inputs.length ? [el("h3", {}, "Inputs"), ...inputs.map((each) => fieldFor(each, shown))] : []));
  for (const each of $("inputs").querySelectorAll("[name]")) {
    const own = (record) => (Object.hasOwn(record, each.name) ? record[each.name] : "");
    const [value, unfit] = [own(shown.choices.inputs), own(shown.choices.unfit)];
    if (each.value !== value) each.value = value;
    each.ariaInvalid = unfit ? "true" : null;
    redraw(each.closest(".field").querySelector(".complaint"), unfit, () => unfit && el("small.unfit", { role: "alert" }, unfit));
  }
}

export function pointOutUnfit() {
  revealTab("before");
  $("inputs").querySelector("[aria-invalid]")?.focus();
}
