// How one program's text stands to its file. An edit is saved a moment after it is typed, never over a newer file.
// A save names its draft, so the server keeps the text even when it has to refuse.
import { CHANGED, GONE, get, post } from "./parts.js";

const PAUSE = 400;
const MOST_ON_LEAVING = 60_000; // bytes: a browser sends no more for a tab that is closing

export class Draft {
  id = crypto.randomUUID();
  trouble = null; // the Error that keeps text and file apart
  refused = null; // the text that the server may be keeping for this draft
  others = []; // leftovers that are still to be offered
  theirs = null; // the file, as it was read after it refused a save
  setAside = null; // the copy that holds the text which was last not chosen
  #queue = Promise.resolve();
  #timer;

  constructor(path, { text, version, trouble = null }, editor, changed) {
    Object.assign(this, { path, onDisk: text, version, trouble, editor, changed });
  }

  get dirty() {
    return this.editor.text !== this.onDisk;
  }

  // Whether the text would reach the server if the tab closed now.
  get safe() {
    if (!this.dirty) return true;
    if (this.trouble && !this.#kept) return false;
    return this.editor.text === this.refused || new Blob([JSON.stringify(this.editor.text)]).size < MOST_ON_LEAVING;
  }

  get #kept() {
    return [CHANGED, GONE].includes(this.trouble?.status);
  }

  #inTurn(work) {
    return (this.#queue = this.#queue.catch(() => {}).then(work).finally(this.changed));
  }

  // Finds the edits that another tab, or an earlier studio, left unsaved. They are only offered: the file may be newer.
  async recover(leftovers) {
    this.leftovers = leftovers;
    this.others = await leftovers.all();
    await this.dismiss(this.onDisk);
    if (this.onDisk !== null || !this.others.length) return;
    this.version = "gone"; // no file has it, so only "Save it again" makes one
    const [{ text }] = this.others;
    this.editor.replaceAll(text);
    await this.save();
    if (this.#kept) await this.dismiss(text);
  }

  async putAside(text) {
    this.setAside = (await post("set_aside", { path: this.path, text })).path;
    return this.setAside;
  }

  async adopt({ text }) {
    await this.#inTurn(async () => {
      await this.putAside(this.editor.text);
      this.editor.replaceAll(text);
    });
    await this.save();
    if (!this.dirty || this.#kept) await this.dismiss(text);
  }

  async decline({ text }) {
    await this.putAside(text);
    await this.dismiss(text);
  }

  async dismiss(text) {
    await Promise.all(this.others.filter((each) => each.text === text).map((each) => this.leftovers.drop(each)));
    this.others = this.others.filter((each) => each.text !== text);
    this.changed();
  }

  edited() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), PAUSE);
    if (this.dirty) this.leftovers.keepHere(this.id, this.editor.text, this.version);
    this.changed();
  }

  #send(text, leaving = false) {
    return post("save", { path: this.path, text, version: this.version, draft: this.id, leaving }, { keepalive: leaving });
  }

  leave() {
    if (this.dirty) this.#send(this.editor.text, true).catch(() => {}); // the browser still has its copy
  }

  // Never rejects for a refusal: that becomes `trouble`.
  save() {
    return this.#inTurn(async () => {
      const text = this.editor.text;
      try {
        if (this.dirty) Object.assign(this, await this.#send(text), { onDisk: text, trouble: null, refused: null });
      } catch (trouble) {
        const theirs = trouble.status === CHANGED ? await get("file", { path: this.path }).catch(() => null) : null;
        Object.assign(this, { trouble, refused: text, theirs });
        if (theirs?.text === this.editor.text) this.#take(theirs);
      }
      if (this.dirty) this.leftovers.keepHere(this.id, this.editor.text, this.version);
      else await Promise.all([this.forget(), this.dismiss(this.onDisk)]);
    });
  }

  async forget() {
    clearTimeout(this.#timer);
    this.leftovers.dropHere(this.id);
    if (this.refused !== null) await this.leftovers.drop({ id: this.id, text: this.refused });
    this.refused = null;
  }

  // Tries a refused save again, or else shows the file as another editor has left it.
  refresh() {
    if (this.dirty) return this.trouble ? this.save() : Promise.resolve();
    return this.#inTurn(async () => {
      try {
        const file = await get("file", { path: this.path });
        if (!this.dirty) this.#take(file);
      } catch (error) {
        if (error.status) this.trouble = error;
      }
    });
  }

  #take({ text, version }) {
    Object.assign(this, { onDisk: text, version, trouble: null });
    this.editor.replaceAll(text);
  }

  async useTheirs() {
    await this.#inTurn(async () => {
      const file = await get("file", { path: this.path });
      const mine = this.editor.text;
      await this.putAside(mine);
      if (this.editor.text !== mine) return; // typed on meanwhile, so the choice is offered again
      this.#take(file);
      await this.dismiss(mine);
    });
    await this.save();
  }

  // Saves over just the file that was shown, or where there was none. If another is there by now, that is a new conflict.
  async keepMine({ text, version } = { text: null, version: null }) {
    await this.#inTurn(async () => {
      if (text !== null) await this.putAside(text);
      Object.assign(this, { onDisk: text, version, trouble: null });
    });
    await this.save();
  }
}

export function readOrGone(path) {
  return get("file", { path }).catch((trouble) => (trouble.status === GONE ? { text: null, version: null, trouble } : Promise.reject(trouble)));
}
