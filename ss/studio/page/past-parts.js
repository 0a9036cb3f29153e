// What the list of runs and a run's own view share.
import { badge, counted, el, fill } from "./parts.js";

const drawnFrom = new WeakMap();

// Fills a node only if its data differs, so that a refresh leaves focus, scrolling and selected text alone.
export function redraw(node, data, draw) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(node) === text) return;
  drawnFrom.set(node, text);
  fill(node, draw(data));
}

export function heading(run) {
  const when = new Date(run.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const cost = run.never_began ? "it could not begin" : `${counted(run.model_calls ?? 0, "model call")}, ${counted(run.tokens ?? 0, "token")}`;
  return [
    el("span.row", {}, el("b", {}, run.file), run.dry_run && el("span.badge", { title: "No file was changed" }, "dry run"), badge(run.status)),
    el("small", {}, `${when} · ${cost}`),
    run.trigger && el("small", {}, `Started by its trigger: ${run.trigger}`),
  ];
}
