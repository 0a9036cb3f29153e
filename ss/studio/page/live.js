// The "This run" panel. The run lives in the server; this only watches it.
import { $, badge, button, counted, dialog, downloads, duration, el, fill, get, post, showTab, table } from "./parts.js";

const MOST_LINES = 2000;
const UNSETTLED = ["running", "disconnected"];

export class Watcher {
  number = 0;
  count = 0;
  live = null;
  queue = Promise.resolve();

  constructor(actions) {
    this.actions = actions;
  }

  async forever() {
    for (;;) {
      await this.look().catch((error) => this.lose(error));
      await new Promise((resolve) => setTimeout(resolve, this.live?.status === "running" ? 200 : 1000));
    }
  }

  look() {
    return (this.queue = this.queue.catch(() => {}).then(async () => {
      const { live, notice } = await get("watch", { number: this.number, since: this.count });
      $("notice").textContent = notice;
      if (live && (live.number !== this.number || UNSETTLED.includes(this.live.status))) this.show(live);
    }));
  }

  // Nothing more is known of the run. It is shown again if the studio answers after all.
  lose(error) {
    $("notice").textContent = error.message;
    if (this.live?.status !== "running") return;
    const fix = 'Start it again with `strusky studio`, and open the address that it prints. Then resume this run under "Past runs".';
    const problems = [{ message: "The studio no longer answers. If it was closed, this run stopped too.", fix }];
    this.show({ ...this.live, status: "disconnected", output: [], question: null, problems });
  }

  show(live) {
    if (live.number !== this.number) {
      this.count = 0;
      fill($("output"));
      showTab("live");
    }
    const missed = live.count - this.count - live.output.length;
    Object.assign(this, { live, number: live.number, count: live.count });
    this.showProgress(live);
    this.showOutput(live, missed);
    fill($("ending"), live.status === "running" ? [] : this.ending(live));
    this.actions.moved(live);
    this.ask(live.question);
  }

  showProgress({ status, path, at, calls, tokens, seconds, trial, reusing }) {
    const running = status === "running";
    const figure = (value, name) => el("div", {}, el("b", {}, value), el("small", {}, name));
    fill(
      $("progress"),
      el("div.row", {}, badge(status), el("b", {}, path), trial && el("span.badge.stopped", {}, `trial: first ${trial} items`), reusing && el("span.badge.done", {}, "reusing answers")),
      el("div.figures", {}, figure(calls.toLocaleString(), "model calls"), figure(tokens.toLocaleString(), "tokens"), figure(duration(seconds), "time")),
      status !== "done" && at.turns > 1 && el("div.row", {}, el("progress", { max: at.turns, value: at.turn - 1 }), el("small", {}, `item ${at.turn} of ${at.turns}`)),
      running && at.line > 0 && el("code.current", {}, `line ${at.line}: ${at.source}`),
    );
  }

  showOutput(live, missed) {
    const log = $("output");
    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 30;
    log.append(...live.output.map((each) => (each.table ? table(each.table) : el(`pre.${each.kind}`, {}, each.text))));
    if (missed > 0 || log.children.length > MOST_LINES) {
      while (log.children.length >= MOST_LINES) log.firstChild.remove();
      log.prepend(el("pre.note", {}, `The end of ${counted(live.count, "line")}. For all of them: strusky replay ${live.run}`));
    }
    if (following) log.scrollTop = log.scrollHeight;
  }

  ending({ problems, files, tables }) {
    const problem = (each) => el("div.card.error", {}, each.line > 0 && button(`${each.file}, line ${each.line}`, () => this.actions.goTo(each), ".place"), el("b", {}, each.message), el("span", {}, each.fix));
    const results = Object.entries(tables).reverse().map(([name, rows], at) => el("details", { open: at === 0 }, el("summary", {}, el("h3", {}, `$${name}`), el("span.count", {}, rows.total)), table(rows)));
    return [...problems.map(problem), ...downloads(files), ...results];
  }

  async ask(question) {
    if (question === null && this.asking) $("dialog").close("gone");
    if (question === null || this.asking) return;
    this.asking = true;
    const text = await dialog({ title: question, field: true, yes: "Answer", no: "Stop the run" });
    const gone = $("dialog").returnValue === "gone";
    this.queue = this.queue.catch(() => {}).then(() => gone || (text === null ? post("stop") : post("answer", { text }))).finally(() => (this.asking = false));
  }
}
