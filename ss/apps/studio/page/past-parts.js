// What the list of runs and a run's own view share.
import { badge, counted, el, moment } from "./parts.js";

export function heading(run) {
  const cost = run.never_began ? "it could not begin" : `${counted(run.model_calls ?? 0, "model call")}, ${counted(run.tokens ?? 0, "token")}`;
  return [
    el("span.row", {}, el("b", {}, run.file), run.dry_run && el("span.badge", { title: "No file was changed" }, "dry run"), badge(run.status)),
    el("small", {}, `${moment(run.started)} · ${cost}`),
    run.trigger && el("small", {}, `Started by its trigger: ${run.trigger}`),
  ];
}
