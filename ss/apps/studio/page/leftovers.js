// Edits that some tab could not save. The server keeps those that reached it, and the browser the rest.
import { get, post, stored } from "./parts.js";

export class Leftovers {
  constructor({ place, folder }, path) {
    this.path = path;
    this.prefix = `draft ${JSON.stringify([place, path])} `;
    this.oldKey = `draft ${folder} ${path}`; // where earlier releases kept one
  }

  // The latest first. A copy of what a closing tab did save is deleted: the file may have moved on since.
  async all() {
    const keys = stored.keys().filter((key) => key.startsWith(this.prefix) || key === this.oldKey);
    const here = keys.map((key) => ({ time: 0, ...stored.get(key), key })).filter((each) => typeof each.text === "string");
    const saved = await Promise.all(here.map(({ key, text }) => post("was_saved", { path: this.path, draft: key.startsWith(this.prefix) ? key.slice(this.prefix.length) : "", text })));
    await Promise.all(here.filter((_, at) => saved[at]).map((each) => this.drop(each)));
    return [...here.filter((_, at) => !saved[at]), ...(await get("drafts", { path: this.path }))].sort((one, other) => other.time - one.time);
  }

  keepHere(id, text, version) {
    stored.set(this.prefix + id, { text, version, time: Date.now() / 1000 });
  }

  dropHere(id) {
    stored.remove(this.prefix + id);
  }

  // Only if it still has this text: the tab that made it may have typed on.
  async drop({ key, id, text }) {
    if (!key) await post("discard", { path: this.path, draft: id, text });
    else if (stored.get(key)?.text === text) stored.remove(key);
  }
}
