// What was chosen for one program. The browser keeps it across a reload.
import { stored, storedForTab } from "./parts.js";

const VERSION = 1;

// Such an input stays in its tab: whatever next listens on this port can read what the browser keeps for good.
const maybeSecret = ([name, value]) => /key|token|secret|pass|pwd|auth|credential/i.test(name) || value.includes("://");

export class Choices {
  inputs = {};
  edited = {}; // when each input was last edited, in seconds
  reuse = false;
  cursor = 0;
  unfit = {}; // what the server found wrong with each input, until that is edited
  copies = new Map(); // by input, the picked file that is not in its field: { file, done }, and `failure` if it never will be
  #key;

  constructor(place, path) {
    this.#key = `choices ${place} ${path}`;
    const { version, inputs, edited = {}, reuse, cursor } = stored.get(this.#key) ?? {};
    if (version !== VERSION) return;
    const known = { ...inputs, ...storedForTab.get(this.#key) };
    Object.assign(this, { inputs: known, edited: Object.fromEntries(Object.entries(edited).filter(([name]) => Object.hasOwn(known, name))), reuse, cursor });
  }

  set(changes) {
    const { inputs, edited, reuse, cursor } = Object.assign(this, changes);
    const those = (secret) => Object.fromEntries(Object.entries(inputs).filter((each) => maybeSecret(each) === secret));
    stored.set(this.#key, { version: VERSION, inputs: those(false), edited, reuse, cursor });
    storedForTab.set(this.#key, those(true));
  }

  setInput(name, value) {
    delete this.unfit[name];
    this.copies.delete(name);
    this.set({ inputs: { ...this.inputs, [name]: value }, edited: { ...this.edited, [name]: Date.now() / 1000 } });
  }

  editedSince(time) {
    return Object.fromEntries(Object.entries(this.inputs).filter(([name]) => this.edited[name] > time));
  }

  // `copying` resolves to the copy's path. A later pick, or typing in the field, takes its place.
  pick(name, file, copying) {
    const copy = { file };
    const filled = ({ path }) => this.copies.get(name) === copy && this.setInput(name, path);
    copy.done = copying.then(filled, (error) => (copy.failure = error.message));
    this.copies.set(name, copy);
    return copy.done;
  }

  get copying() {
    return [...this.copies.values()].find((each) => !each.failure);
  }

  // Waits for the picked files, and gives the inputs whose file could not be copied.
  async copied() {
    while (this.copying) await this.copying.done;
    return [...this.copies.keys()];
  }
}
