// The folder's programs: listing, opening, making and closing them.
import { Choices } from "./choices.js";
import * as noteActions from "./correcting.js";
import { dialog } from "./dialog.js";
import { readOrGone } from "./draft.js";
import { Leftovers } from "./leftovers.js";
import { Program, changed, page } from "./model.js";
import { $, el, get, post, redraw } from "./parts.js";

const loading = new Map();
let wanted = null; // the last one clicked, since a slower one may load after it

export async function refreshList() {
  page.listing = await get("files");
  changed();
}

// Those on disk, and those that are gone but have unsaved text.
export function listed({ listing, programs }) {
  const troubled = [...programs.values()].filter((each) => each.draft.trouble).map((each) => each.path);
  return [...new Set([...listing.programs, ...listing.drafts, ...troubled])];
}

async function load(path) {
  const [file, leftovers] = [await readOrGone(path), new Leftovers(page.listing, path)];
  if (file.trouble && !(await leftovers.all()).length) throw file.trouble;
  const program = new Program(path, file, noteActions);
  await program.draft.recover(leftovers);
  page.programs.set(path, program);
}

function show(program) {
  if (program !== page.shown) {
    page.shown?.editor.unmount();
    $("editor").hidden = !program;
    program?.editor.mount($("editor"));
  }
  Object.assign(page, { shown: program, failure: null });
  history.replaceState(null, "", program ? `/#${encodeURIComponent(program.path)}` : "/");
  program?.editor.view.focus();
  changed();
}

export async function open(path) {
  wanted = path;
  if (page.programs.has(path)) page.programs.get(path).draft.refresh();
  else {
    if (!loading.has(path)) loading.set(path, load(path).finally(() => loading.delete(path)));
    await loading.get(path);
  }
  const program = page.programs.get(path);
  if (wanted === path) show(program);
  program.readings.refresh();
  return program;
}

export async function goTo({ file, line }) {
  (await open(file.replaceAll("\\", "/"))).editor.goTo(line);
}

// Gives up a program whose file is gone. Its unsaved text is set aside, and that copy is opened.
export async function close(program, successor) {
  const copy = program.draft.dirty && (await program.draft.putAside(program.editor.text));
  page.programs.delete(program.path);
  show(null);
  await program.draft.forget();
  await program.draft.dismiss(program.editor.text);
  await refreshList();
  const next = copy || successor || listed(page)[0];
  if (next) await open(next);
}

// Asks for a program's name until `use` takes one. Null if that is given up.
async function named(title, yes, use, value = "") {
  const name = el("input", { ariaLabel: title, autocomplete: "off", required: true, pattern: ".*\\S.*", value });
  const path = () => `${name.value.trim().replace(/\.ss$/, "")}.ss`;
  return (await dialog({ title, body: name, yes, check: () => use(path()) })) && path();
}

export async function create() {
  const path = await named("What is the new program called?", "Create", (path) => post("save", { path, text: "" }));
  if (path) await Promise.all([open(path), refreshList()]);
}

async function whenSaved({ path, draft }, route, more = {}) {
  await draft.save();
  if (draft.dirty) throw new Error(`${path} has an edit that is not saved. Settle that first.`);
  await post(route, { path, ...more });
}

export async function rename(program) {
  const path = await named(`What should ${program.path} be called?`, "Rename", (to) => whenSaved(program, "rename", { to }), program.path);
  if (!path) return;
  const { inputs, edited, reuse, cursor } = program.choices;
  new Choices(page.listing.place, path).set({ inputs, edited, reuse, cursor });
  await close(program, path);
}

export async function remove(program) {
  const body = el("p", {}, 'You can bring it back under "Deleted programs". The files that it has written stay.');
  if (await dialog({ title: `Delete ${program.path}?`, body, yes: "Delete it", check: () => whenSaved(program, "delete") })) await close(program);
}

async function restore({ id, path }) {
  await post("restore", { id, path });
  await Promise.all([open(path), refreshList()]);
}

export function drawPrograms({ listing, programs, shown }) {
  const unsaved = (path) => (programs.has(path) ? Boolean(programs.get(path).draft.trouble || programs.get(path).draft.others.length) : listing.drafts.includes(path));
  const rows = listed(page).map((path) => [path, path === shown?.path, unsaved(path)]);
  const item = ([path, ariaCurrent, marked]) => el("li", {}, el("button", { onclick: () => open(path), ariaCurrent, className: marked ? "unsaved" : "", title: marked ? "Not saved" : path }, path));
  redraw($("programs"), rows, () => rows.map(item));
  const gone = (each) => el("li", {}, el("button", { onclick: () => restore(each), title: `Bring back ${each.path}` }, `↩ ${each.path}`));
  redraw($("deleted"), listing.deleted, () => listing.deleted.map(gone));
  $("deleted-box").hidden = !listing.deleted.length;
  $("folder").textContent = listing.folder;
  $("welcome").hidden = rows.length > 0;
}
