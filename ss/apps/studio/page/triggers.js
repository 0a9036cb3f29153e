// A program's triggers in "Before you run": when each runs next, when it last did, and whether anything is watching.
import { $, badge, counted, el, get, moment, redraw } from "./parts.js";

export class Triggers {
  status = null; // what api/triggers last said
  trouble = null;

  constructor(path, changed) {
    Object.assign(this, { path, changed });
  }

  async refresh() {
    try {
      Object.assign(this, { status: await get("triggers", { path: this.path }), trouble: null });
    } catch (error) {
      Object.assign(this, { status: null, trouble: error.message });
    }
    this.changed();
  }
}

function trigger({ words, next, waiting, last }, watching) {
  const due = next && (new Date(next) < new Date() && !watching ? `Missed: ${moment(next)}. It runs when a watcher starts.` : `Next: ${moment(next)}${watching ? "" : ", if a watcher is running"}`);
  return el(
    "div.card",
    {},
    el("b", {}, words[0].toUpperCase() + words.slice(1)),
    due && el("span", {}, due),
    el("span.row", {}, last ? [`Last: ${moment(last.started)}`, last.status && badge(last.status)] : "It has not run yet."),
    waiting > 0 && el("span", {}, `${counted(waiting, "event")} waiting`),
  );
}

function described({ watching, triggers, command }) {
  if (!triggers.length) return [el("h3", {}, "Triggers"), el("p.faint", {}, "They show here once their lines are accepted and saved.")];
  return [
    el("div.row", {}, el("h3", {}, "Triggers"), el(watching ? "span.badge.done" : "span.badge", {}, watching ? "a watcher is running" : "no watcher is running")),
    ...triggers.map((each) => trigger(each, watching)),
    !watching && el("small", {}, "Nothing starts by itself until you type this in a terminal, in this folder: ", el("code", {}, command)),
  ];
}

export function drawTriggers({ shown }) {
  const { status, trouble } = (shown?.readings.found?.triggered && shown.triggers) || {};
  redraw($("triggers"), [status, trouble], () => (trouble ? el("p.card.error", {}, trouble) : status && described(status)));
}
