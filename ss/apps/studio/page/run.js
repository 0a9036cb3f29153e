// One run, as far as this tab has seen it. It lives in the server, and every request about it names it.
import { changed, page } from "./model.js";
import { $, get, post } from "./parts.js";

const MOST_LINES = 2000;
const LOST = {
  message: "The studio no longer answers. If it was closed, this run stopped too.",
  fix: 'Start it again with `strusky studio`, and open the address that it prints. Then resume this run under "Past runs".',
};

// It also has every field of `Live.view` in live.py.
class Run {
  count = 0;
  lines = []; // the end of its output; the last is line number `count`
  seenAt = performance.now();
  results = null; // its files and registers once it has ended, with the `status` that they were read at
  mine = false; // whether this tab began it

  constructor(number) {
    this.number = number;
  }

  get running() {
    return this.status === "running";
  }

  update({ output, ...state }) {
    const missedSome = state.count - this.count > output.length;
    Object.assign(this, state, { lines: [...(missedSome ? [] : this.lines), ...output].slice(-MOST_LINES) });
  }

  async readResults() {
    const { number, status } = this;
    const known = this.results?.status === status; // then only its files may have changed
    if (this.running || (known && (this.dry || this.results.trouble || document.hidden || $("live").hidden))) return;
    const found = await get("results", { number, registers: !known }).catch((error) => {
      if (error.unreached) throw error; // so that the next look asks again
      return { trouble: error.message };
    });
    this.results = { ...(known && this.results), ...found, status };
  }

  // Nothing more is known of it. It is shown again if the studio answers after all.
  lose() {
    if (this.running) Object.assign(this, { status: "disconnected", question: null, problems: [LOST] });
  }

  stop() {
    return post("stop", { number: this.number }).finally(look);
  }

  answer(asking, text) {
    return post("answer", { number: this.number, asking, text }).finally(look);
  }
}

let queue = Promise.resolve();
let begunHere = null;

export function follow(number) {
  begunHere = number;
  return look();
}

export function look() {
  return (queue = queue.then(async () => {
    try {
      const { live, notice } = await get("watch", { number: page.run?.number ?? 0, since: page.run?.count ?? 0 });
      if (page.run?.running && live?.status !== "running" && page.failure?.status) page.failure = null; // such as "still running"
      if (live && live.number !== page.run?.number) page.run = new Run(live.number);
      if (live) page.run.update({ ...live, mine: live.number === begunHere });
      else page.run?.lose(); // this is a later studio on the same port
      if (live) await page.run.readResults();
      page.notice = notice;
      if (page.failure?.unreached) page.failure = null;
    } catch (error) {
      page.notice = error.message;
      page.run?.lose();
    }
    changed();
  }));
}

export async function watchForever() {
  for (;;) {
    await look();
    for (let waits = 0; waits < (page.run?.running ? 1 : 5); waits++) await new Promise((resolve) => setTimeout(resolve, 200));
  }
}
