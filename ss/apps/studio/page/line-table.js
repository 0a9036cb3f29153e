// The table of the line that the cursor is on, under the editor. The server searches and sorts it, a page at a time.
import { changed } from "./model.js";
import { $, button, counted, el, fill, post } from "./parts.js";

const PAGE = 200;
const FRESH = { search: "", sort: null, descending: false, start: 0 };
let view = { ...FRESH, of: "" };
let asked = "";
let folded = false;

const change = (changes) => (Object.assign(view, changes), changed());
const title = el("b");
const search = el("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table", oninput: () => change({ search: search.value, start: 0 }) });
const fold = button("", () => ((folded = !folded), changed()), ".small.quiet");
const paging = el("span.row");
const body = el("div.table", { tabIndex: 0 });
$("line-table").append(el("div.row", {}, title, paging, search, fold), body);

function grid({ columns, rows, right, numbers, was, added }) {
  const head = (name, at) => {
    const sorted = view.sort === name;
    const sort = button(name, () => change({ sort: name, descending: sorted && !view.descending, start: 0 }), ".quiet");
    return el(`th${added[at] ? ".added" : ""}${right[at] ? ".amount" : ""}`, { ariaSort: sorted ? (view.descending ? "descending" : "ascending") : null }, sort);
  };
  const cell = (row) => (text, at) => {
    const old = was[row][at];
    return el(`td${added[at] ? ".added" : ""}${old === null ? "" : ".changed"}${right[at] ? ".amount" : ""}`, {}, text, old !== null && el("del", {}, old || "blank"));
  };
  const line = (texts, row) => el("tr", {}, el("td.faint", {}, numbers[row]), texts.map(cell(row)));
  return el("table", {}, el("thead", {}, el("tr", {}, el("th", {}, "Row"), columns.map(head))), el("tbody", {}, rows.map(line)));
}

function pages({ rows, total, width, columns }) {
  const { start } = view;
  const range = total > PAGE ? `${(start + 1).toLocaleString()}–${(start + rows.length).toLocaleString()} of ` : "";
  return [
    el("small", { role: "status" }, range, counted(total, "row"), view.search.trim() && " found", width > columns.length && `, and ${columns.length} of ${width} columns`),
    start > 0 && button("Previous", () => change({ start: start - PAGE }), ".small.quiet"),
    start + PAGE < total && button("Next", () => change({ start: start + PAGE }), ".small.quiet"),
  ];
}

export async function drawLineTable({ shown }) {
  const chosen = shown?.preview.chosen;
  $("line-table").hidden = !chosen;
  if (!chosen) return;
  const { path, preview } = shown;
  if (view.of !== `${path} ${chosen.line}`) [view, search.value] = [{ ...FRESH, of: `${path} ${chosen.line}` }, ""];
  Object.assign(title, { textContent: `After line ${chosen.line}${chosen.sampled ? ", from a sample" : ""}`, title: chosen.source });
  fold.textContent = folded ? "Show the table" : "Hide the table";
  body.hidden = search.hidden = paging.hidden = folded;
  const wanted = JSON.stringify([view, preview.count]);
  if (folded || wanted === asked) return;
  asked = wanted;
  const found = await post("line_table", { path, text: preview.found.text, line: chosen.line, ...view }).catch((error) => error);
  if (asked !== wanted) return;
  const sorting = body.contains(document.activeElement) && document.activeElement !== body;
  fill(paging, !(found instanceof Error) && pages(found));
  fill(body, found instanceof Error ? el("p.faint", {}, found.message) : grid(found));
  if (sorting) body.querySelector("[aria-sort] button")?.focus();
}
