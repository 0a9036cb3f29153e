// The open file. Each edit is kept in the browser at once and on disk a moment later, never over a newer file.
import { $, banner, button, get, post } from "./parts.js";

export class OpenFile {
  path = null;
  conflicted = false;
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
    Object.assign(this, { onDisk: text, version, conflicted: false });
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
          if (this.failed) banner("");
          this.failed = false;
        } catch (error) {
          this.failed = true;
          if (error.status === 409) this.conflict();
          else banner(error.message, button("Try again", () => this.save()));
        }
      }
      if (this.path === null) return;
      if (!this.dirty) localStorage.removeItem(this.draftKey);
      else if (!this.failed) return this.edited();
      $("saved").textContent = this.dirty ? "Not saved" : "Saved";
    });
  }

  // A file that another editor changed is shown as it is now, unless there are edits here too.
  async notice() {
    if (this.path === null || this.dirty || document.hidden) return;
    const disk = await get("file", { path: this.path }).catch(() => null);
    if (disk && disk.version !== this.version && !this.dirty) {
      this.take(disk);
      this.reloaded();
    }
  }

  conflict() {
    this.conflicted = true;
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
