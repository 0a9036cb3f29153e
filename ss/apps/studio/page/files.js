// The folder's other files. One that is dropped anywhere on the page is copied into the folder.
import { pathInLine } from "./editor.js";
import { changed, page } from "./model.js";
import { $, el, redraw, upload } from "./parts.js";
import { refreshList } from "./programs.js";

const MOST_LISTED = 12;
const TABLE = /\.(csv|tsv|xlsx|xlsm|xls|ods)$/i;
let latest = []; // those that were added in this tab, which are listed first

// Resolves to the copies' paths.
export async function addFiles(files) {
  const paths = [];
  page.failure = null;
  try {
    for (const file of files) paths.push((await upload(file, { here: true })).path);
  } finally {
    latest = [...paths, ...latest];
    await refreshList();
  }
  return paths;
}

export function pickFiles(multiple) {
  return new Promise((resolve) => el("input", { type: "file", multiple, onchange: ({ target }) => resolve(addFiles([...target.files])) }).click());
}

export function connectFiles() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const mark = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), mark(true)));
  addEventListener("dragleave", () => mark(false));
  // Before the editor sees it, which would paste the file's text into the program. An input's field takes its own.
  const drop = (event) => {
    mark(false);
    if (!hasFiles(event) || event.target.closest?.(".field:has(.copy)")) return;
    event.preventDefault();
    event.stopPropagation();
    addFiles([...event.dataTransfer.files]).then(changed);
  };
  addEventListener("drop", drop, { capture: true });
  $("add-file").onclick = () => pickFiles(true);
}

export function drawFileList({ listing, shown }) {
  const own = listing.data.filter((path) => !path.startsWith("examples/"));
  const paths = [...new Set([...latest.filter((path) => own.includes(path)), ...own])];
  const line = (path) => `${TABLE.test(path) ? "open" : "read"} ${pathInLine(path)}`;
  const item = (path) => el("li", {}, el("button", { title: `Add the line: ${line(path)}`, disabled: !shown, onclick: () => page.shown.editor.append(line(path)) }, path));
  const more = paths.length > MOST_LISTED && el("li.faint", {}, "More are offered as you type.");
  redraw($("data"), [paths.slice(0, MOST_LISTED + 1), !shown], () => [...paths.slice(0, MOST_LISTED).map(item), more]);
}
