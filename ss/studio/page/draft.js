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

  // Goes on from the latest edit that another tab, or an earlier studio, left unsaved.
  async recover(leftovers) {
    this.leftovers = leftovers;
    this.others = await leftovers.all();
    await this.dismiss(this.onDisk);
    if (this.others.length) await this.adopt(this.others[0]);
  }

  async adopt({ text, version }) {
    this.version = version;
    this.editor.replaceAll(text);
    await this.save();
    if (!this.dirty || this.#kept) await this.dismiss(text);
    else this.others = this.others.filter((each) => each.text !== text);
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

  #send(text, options) {
    return post("save", { path: this.path, text, version: this.version, draft: this.id }, options);
  }

  leave() {
    if (this.dirty) this.#send(this.editor.text, { keepalive: true }).catch(() => {}); // the browser still has its copy
  }

  // Never rejects for a refusal: that becomes `trouble`.
  save() {
    return this.#inTurn(async () => {
      const text = this.editor.text;
      try {
        if (this.dirty) Object.assign(this, await this.#send(text), { onDisk: text, trouble: null, refused: null });
      } catch (trouble) {
        Object.assign(this, { trouble, refused: text });
      }
      if (this.dirty) this.leftovers.keepHere(this.id, this.editor.text, this.version);
      else await this.forget();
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

  // The edit stays in the editor's undo history.
  async useTheirs() {
    await this.#inTurn(async () => this.#take(await get("file", { path: this.path })));
    await this.save();
  }

  async keepMine() {
    await this.#inTurn(async () => {
      const { text, version } = await readOrGone(this.path);
      Object.assign(this, { onDisk: text, version, trouble: null });
    });
    await this.save();
  }
}

export function readOrGone(path) {
  return get("file", { path }).catch((trouble) => (trouble.status === GONE ? { text: null, version: null, trouble } : Promise.reject(trouble)));
}
