// What the list of runs and a run's own view share.
import { badge, counted, el, moment, money } from "./parts.js";

export function heading(run) {
  const inputs = Object.entries(run.inputs).map(([name, value]) => `${name}: ${value}`).join(", ");
  const cost = run.model_calls === null ? "its journal cannot be read" : run.never_began ? "it could not begin" : `${counted(run.model_calls ?? 0, "model call")}, ${counted(run.tokens ?? 0, "token")}${run.cost ? `, cost ${money(run.cost)}` : ""}`;
  return [
    el("span.row", {}, el("b", {}, run.file || run.id), run.dry_run && el("span.badge", { title: "No file was changed" }, "dry run"), badge(run.status)),
    el("small", {}, `${moment(run.started)} · ${cost}`),
    inputs && el("small.inputs", {}, inputs),
    run.trigger && el("small", {}, `Started by its trigger: ${run.trigger}`),
  ];
}
