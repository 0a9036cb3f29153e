// What was chosen for one program. The browser keeps it across a reload.
import { stored } from "./parts.js";

const VERSION = 1;

export class Choices {
  inputs = {};
  reuse = false;
  cursor = 0;
  unfit = {}; // what the server found wrong with each input, until that is edited
  #key;

  constructor(place, path) {
    this.#key = `choices ${place} ${path}`;
    const { version, inputs, reuse, cursor } = stored.get(this.#key) ?? {};
    if (version === VERSION) Object.assign(this, { inputs, reuse, cursor });
  }

  set(changes) {
    const { inputs, reuse, cursor } = Object.assign(this, changes);
    stored.set(this.#key, { version: VERSION, inputs, reuse, cursor });
  }

  setInput(name, value) {
    delete this.unfit[name];
    this.set({ inputs: { ...this.inputs, [name]: value } });
  }
}
