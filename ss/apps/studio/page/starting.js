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

const saveAll = () => Promise.all([...page.programs.values()].map((each) => each.draft.save()));

// A field keeps its old file until the picked one is copied, so a start waits for that, and ends if it failed.
async function awaitPickedFiles(start, path, choices, names) {
  const failed = (await start.after(choices.copied())).filter((name) => !names || names.includes(name));
  if (!failed.length) return;
  await open(path).then(pointOutUnfit);
  throw new Error(`The file for ${failed.join(", ")} was not copied, so nothing ran. Choose it again.`);
}

const inputNames = (program) => program?.readings.found?.inputs.map((each) => each.name);

// `replacing` is given for a run in a stopped run's place: its request's own fields, and when that run `started`.
export function run(program, { first = null, replacing = null } = {}) {
  const { path, editor, draft, readings, choices } = program;
  const [text, { inputs: pressedWith, reuse }, picked] = [editor.text, choices, [...choices.copies.keys()]];
  const unedited = (found) => {
    if (!found || editor.text !== text) throw new Error(`${path} was edited after you pressed Run, so nothing ran. Press Run again.`);
    return found;
  };
  return begin(path, { text, pressedWith, first, reuse, replacing }, async (start) => {
    await awaitPickedFiles(start, path, choices, inputNames(program));
    const { started, ...replaced } = replacing ?? {};
    const typed = replacing ? choices.editedSince(started) : picked.length ? choices.inputs : pressedWith;
    await start.after(saveAll()); // it may import any of them
    if (draft.trouble) return open(path); // its banner says why it is not saved
    let found = unedited(await start.after(readings.of(text)));
    if (found.untrusted.length) {
      await start.confirm({ title: "Use this folder's servers?", body: namedServers(found.untrusted), yes: "Yes, use them" });
      found = unedited(await start.after(readings.of(text, found.untrusted)));
    }
    const fresh = found.lines.filter((row) => row.exact.length && !row.accepted);
    if (fresh.length) {
      const outcomes = program.preview.beside(found.lines);
      const outcome = (row, { result, doubts = [] } = outcomes[found.lines.indexOf(row)] ?? {}) => [result && el("span.outcome", {}, result), ...doubts.map((each) => el("span.doubt", {}, `Check: ${each}`))];
      const body = fresh.map((row) => el("p.card", {}, el("code", {}, row.source), el("span", {}, row.says.join(" ")), ...outcome(row)));
      await start.confirm({ title: `Is this what you meant in ${path}?`, body, yes: "Yes, run it" });
      await start.after(readings.accept(text, fresh));
    }
    unedited(found);
    const same_inputs = found.inputs.map((each) => each.name).filter((name) => !Object.hasOwn(typed, name));
    const { unfit } = await start.send("start", { path, version: draft.version, inputs: filledIn(typed, found), first, reuse, replaces: replacing ? { ...replaced, same_inputs } : null });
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
    await start.after(saveAll());
    const { path, started, actions } = await start.after(get("origin", { run: id }));
    const choices = page.programs.get(path)?.choices ?? new Choices(page.listing.place, path);
    await awaitPickedFiles(start, path, choices, inputNames(page.programs.get(path)));
    const { changes, config } = await start.after(post("differences", { run: id, inputs: choices.editedSince(started) }));
    const [ours, again] = [el("input", { type: "checkbox" }), el("input", { type: "checkbox" })];
    if (changes.length || config) {
      const body = [...changes.map((each) => el("p", {}, each)), config && el("label", {}, ours, `Use the studio's settings, ${config}, in place of the run's own`)];
      const other = changes.length > 0 && "Run with my changes";
      if (other) body.push(...aboutReplacing(actions, again));
      const choice = await start.after(dialog({ title: other ? "Resume without your changes?" : "Resume with which settings?", body, yes: other ? "Resume as it was" : "Resume", other }));
      if (choice !== "yes") return choice && { path, replacing: { run: id, started, own_config: !ours.checked, act_again: again.checked } };
    }
    await start.send("resume", { run: id, own_config: !ours.checked });
  });
  if (anew) await run(await open(anew.path), anew);
}

function aboutReplacing(actions, again) {
  const files = el("p.faint", {}, "Running with your changes puts back the files that this run wrote, and starts from the top. It keeps the run's other inputs, the model's answers and yours.");
  if (!actions.length) return [files];
  const done = el("p.faint", {}, `What ${actions.join(", ")} did cannot be put back. A call that is just the same is not made twice; one that now differs is made.`);
  return [files, done, el("label", {}, again, "Make the same calls again too")];
}

export async function undo(id) {
  const body = el("p", {}, "Files that it replaced, added to or moved are put back, and those that it made are removed. A file that has changed since is left alone.");
  if (!(await dialog({ title: "Undo this run?", body, yes: "Undo it" }))) return;
  const { said, whole } = await post("undo", { run: id });
  await look();
  await dialog({ title: whole ? "The run is undone" : "Not all of it could be undone", body: said.map((each) => el("p.card", {}, each)), no: null });
}
