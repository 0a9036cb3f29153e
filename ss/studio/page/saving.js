// The open file. Each edit is kept in the browser at once and on disk a moment later, never over a newer file.
import { $, banner, button, get, post } from "./parts.js";

const [UNREADABLE, CHANGED, GONE] = [400, 409, 410];

export class OpenFile {
  path = null;
  conflicted = false;
  trouble = null; // why the file on disk cannot be read, as when it was deleted
  queue = Promise.resolve();

  constructor(editor, folder, reloaded) {
    Object.assign(this, { editor, folder, reloaded });
    addEventListener("pagehide", () => this.dirty && !this.conflicted && this.send({ keepalive: true }).catch(() => {}));
    addEventListener("beforeunload", (event) => this.dirty && (this.conflicted || this.failed) && event.preventDefault());
    setInterval(() => this.inTurn(() => this.notice()), 2000);
  }

  get dirty() {
    return this.path !== null && this.editor.text !== this.onDisk;
  }

  get draftKey() {
    return `draft ${this.folder} ${this.path}`;
  }

  inTurn(work) {
    return (this.queue = this.queue.catch(() => {}).then(work));
  }

  async open(path) {
    await this.save();
    if (this.dirty) throw new Error(`${this.path} is not saved yet. Settle that first.`);
    await this.inTurn(async () => {
      const disk = await get("file", { path });
      this.path = path;
      const draft = JSON.parse(localStorage.getItem(this.draftKey));
      this.take(disk);
      if (draft && draft.text !== disk.text) {
        this.version = draft.version;
        this.editor.open(draft.text);
        this.edited();
      }
    });
    this.reloaded();
  }

  take({ text, version }) {
    Object.assign(this, { onDisk: text, version, conflicted: false, failed: false, trouble: null });
    this.editor.open(text);
    localStorage.removeItem(this.draftKey);
    $("saved").textContent = "Saved";
    banner("");
  }

  edited() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), 400);
    $("saved").textContent = "Saving…";
    localStorage.setItem(this.draftKey, JSON.stringify({ text: this.editor.text, version: this.version }));
  }

  send(options) {
    return post("save", { path: this.path, text: this.editor.text, version: this.version }, options);
  }

  save() {
    return this.inTurn(async () => {
      if (this.dirty && !this.conflicted) {
        const text = this.editor.text;
        try {
          Object.assign(this, await this.send(), { onDisk: text });
          if (this.failed || this.trouble) banner("");
          Object.assign(this, { failed: false, trouble: null });
        } catch (error) {
          Object.assign(this, { failed: true, conflicted: error.status === CHANGED, trouble: error.status === GONE ? error : null });
          if (this.conflicted || this.trouble) this.remind();
          else banner(error.message, button("Try again", () => this.save()));
        }
      }
      if (this.path === null) return;
      if (!this.dirty) localStorage.removeItem(this.draftKey);
      else if (!this.failed) return this.edited();
      $("saved").textContent = this.dirty || this.trouble ? "Not saved" : "Saved";
    });
  }

  // A file that another editor changed is shown as it is now, unless there are edits here too.
  async notice() {
    if (this.path === null || this.dirty || document.hidden) return;
    const disk = await get("file", { path: this.path }).catch((error) => this.cannotRead(error));
    if (disk && (disk.version !== this.version || this.trouble) && !this.dirty) {
      this.take(disk);
      this.reloaded();
    }
  }

  cannotRead(error) {
    if (![UNREADABLE, GONE].includes(error.status) || error.message === this.trouble?.message) return;
    this.trouble = error;
    $("saved").textContent = "Not saved";
    this.remind();
  }

  // The banner for whatever still keeps the text from the disk.
  remind() {
    if (this.conflicted) this.conflict();
    else if (this.trouble?.status === GONE) this.gone();
    else if (this.trouble || !(this.failed && this.dirty)) banner(this.trouble?.message ?? "");
    else banner(`${this.path} is not saved yet.`, button("Try again", () => this.save()));
  }

  gone() {
    const again = () => {
      Object.assign(this, { version: null, onDisk: null });
      return this.save();
    };
    const close = () => {
      clearTimeout(this.timer);
      localStorage.removeItem(this.draftKey);
      this.path = null;
      location.reload();
    };
    banner(this.trouble.message, button("Save it again", again), button("Close it", close));
  }

  conflict() {
    const theirs = async () => {
      this.take(await get("file", { path: this.path }));
      this.reloaded();
    };
    const mine = async () => {
      const disk = await get("file", { path: this.path }).catch(() => ({ version: null }));
      Object.assign(this, { version: disk.version, conflicted: false });
      await this.save();
    };
    banner(`${this.path} was changed outside the studio, so your edit is not saved.`, button("Keep mine", mine), button("Use the one on disk", theirs));
  }
}
