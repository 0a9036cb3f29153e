// From a press of Run, Resume or Undo to the server's doing it. One start waits at a time, as `page.start`.
import { namedServers } from "./before.js";
import { Choices } from "./choices.js";
import { dialog } from "./dialog.js";
import { pointOutUnfit } from "./inputs.js";
import { changed, page } from "./model.js";
import { el, get, post } from "./parts.js";
import { open } from "./programs.js";
import { follow, look } from "./run.js";

const DOUBLE_PRESS = 700; // ms
let previous = null;

class Withdrawn extends Error {}

class Start {
  withdrawn = false;
  #stop = Promise.withResolvers();

  // `wish` is all that was asked for. The same wish at once again has the same `request`, which is one run.
  constructor(path, wish) {
    Object.assign(this, { path, wish: JSON.stringify([path, wish]) });
    const again = previous?.wish === this.wish && performance.now() - previous.endedAt < DOUBLE_PRESS;
    this.request = again ? previous.request : crypto.randomUUID();
  }

  withdraw() {
    this.withdrawn = true;
    this.#stop.resolve();
  }

  // Waits for a step, unless Stop is pressed first.
  after(step) {
    return Promise.race([this.#stop.promise.then(() => Promise.reject(new Withdrawn())), step]);
  }

  async confirm(question) {
    if (!(await this.after(dialog(question)))) throw new Withdrawn();
  }

  async send(route, body) {
    const answer = await post(route, { ...body, request: this.request });
    if (answer.number) await follow(answer.number);
    if (this.withdrawn && page.run?.number === answer.number) await page.run.stop(); // Stop came while this was on its way
    return answer;
  }
}

async function begin(path, wish, steps) {
  if (page.start) return;
  const start = (page.start = new Start(path, wish));
  page.failure = null;
  changed();
  try {
    return await steps(start);
  } catch (error) {
    if (!(error instanceof Withdrawn)) throw error;
  } finally {
    previous = Object.assign(start, { endedAt: performance.now() });
    page.start = null;
    changed();
  }
}

export function run(program, { first = null, reuse = program.choices.reuse } = {}) {
  const { path, editor, draft, readings, choices } = program;
  const [text, typed] = [editor.text, choices.inputs];
  const unedited = (found) => {
    if (!found || editor.text !== text) throw new Error(`${path} was edited after you pressed Run, so nothing ran. Press Run again.`);
    return found;
  };
  return begin(path, { text, typed, first, reuse }, async (start) => {
    await start.after(draft.save());
    if (draft.trouble) return open(path); // its banner says why it is not saved
    let found = unedited(await start.after(readings.of(text)));
    if (found.untrusted.length) {
      await start.confirm({ title: "Use this folder's servers?", body: namedServers(found.untrusted), yes: "Yes, use them" });
      found = unedited(await start.after(readings.of(text, found.untrusted)));
    }
    const fresh = found.lines.filter((row) => row.exact.length && !row.accepted);
    if (fresh.length) {
      const body = fresh.map((row) => el("p.card", {}, el("code", {}, row.source), el("span", {}, row.says.join(" "))));
      await start.confirm({ title: `Is this what you meant in ${path}?`, body, yes: "Yes, run it" });
      await start.after(readings.accept(text, fresh));
    }
    unedited(found);
    const { unfit } = await start.send("start", { path, version: draft.version, inputs: filledIn(typed, found), first, reuse });
    choices.unfit = unfit;
    if (Object.keys(unfit).length) await open(path).then(pointOutUnfit);
  });
}

// Without the inputs that the program no longer declares.
function filledIn(typed, { inputs }) {
  return Object.fromEntries(Object.entries(typed).filter(([name, value]) => value !== "" && inputs.some((each) => each.name === name)));
}

export async function resume(id) {
  const anew = await begin(page.run?.run === id ? page.run.path : "a past run", { id }, async (start) => {
    await start.after(Promise.all([...page.programs.values()].map((each) => each.draft.save())));
    const { path } = await start.after(get("origin", { run: id }));
    const { inputs } = page.programs.get(path)?.choices ?? new Choices(page.listing.place, path);
    const { changes, config } = await start.after(post("differences", { run: id, inputs }));
    const ours = el("input", { type: "checkbox" });
    if (changes.length || config) {
      const body = [...changes.map((each) => el("p", {}, each)), config && el("label", {}, ours, `Use the studio's settings, ${config}, in place of the run's own`)];
      const other = changes.length > 0 && "Run with my changes";
      if (other) body.push(el("p.faint", {}, "Running with your changes starts from the top, and reuses the answers so far."));
      const choice = await start.after(dialog({ title: other ? "Resume without your changes?" : "Resume with which settings?", body, yes: other ? "Resume as it was" : "Resume", other }));
      if (choice !== "yes") return choice && path;
    }
    await start.send("resume", { run: id, own_config: !ours.checked });
  });
  if (anew) await run(await open(anew), { reuse: true });
}

export async function undo(id) {
  const body = el("p", {}, "Files that it replaced, added to or moved are put back, and those that it made are removed. A file that has changed since is left alone.");
  if (!(await dialog({ title: "Undo this run?", body, yes: "Undo it" }))) return;
  const { said, whole } = await post("undo", { run: id });
  await look();
  await dialog({ title: whole ? "The run is undone" : "Not all of it could be undone", body: said.map((each) => el("p.card", {}, each)), no: null });
}
