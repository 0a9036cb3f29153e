// When each call ran, drawn on a canvas. Calls that overlapped lie one above another.
import { counted, duration, el } from "./parts.js";

const LONGEST_PAUSE = 2; // seconds
const THINNEST = 3; // pixels

export class Timeline {
  #calls = [];
  #found = [];
  #chosen = null;
  #lanes = 1;
  #end = 1;
  #canvas = el("canvas", { role: "img", ariaLabel: "When each call ran" });
  #caption = el("small");
  #zoom = el("input", { type: "range", min: 0, step: "any", value: 0, ariaLabel: "Zoom", oninput: () => this.draw(this.#chosen, this.#found) });
  node = el("div.stack", {}, this.#canvas, el("div.row", {}, this.#caption, this.#zoom));

  constructor(choose) {
    this.#canvas.onclick = (event) => this.#found.length && choose(this.#nearest(event));
  }

  // Each call takes the first free lane. A long pause, as before a resume, is closed up.
  lay(calls) {
    const ends = [];
    let [skipped, latest] = [calls[0].start, 0.001];
    for (const call of calls) {
      skipped += Math.max(0, call.start - skipped - latest - LONGEST_PAUSE);
      call.at = call.start - skipped;
      const free = ends.findIndex((end) => end <= call.at + 0.0002);
      call.lane = free < 0 ? ends.length : free;
      latest = Math.max(latest, (ends[call.lane] = call.at + call.seconds));
    }
    [this.#calls, this.#lanes, this.#end] = [calls, ends.length, latest];
    this.#caption.textContent = `${counted(calls.length, "call")} in ${duration(latest)}, up to ${ends.length} at once`;
    Object.assign(this.#zoom, { max: Math.log2(Math.max(1, calls.length / 10)), hidden: calls.length <= 40 });
  }

  // The calls that a search left out are pale. Failures are drawn last, so that thousands of others cannot hide one.
  draw(chosen, found) {
    [this.#chosen, this.#found] = [chosen, found];
    const canvas = this.#canvas;
    canvas.style.height = `${Math.min(120, this.#lanes * 14)}px`;
    Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
    const pen = canvas.getContext("2d");
    const [from, width] = this.#inView();
    const [scale, height] = [(canvas.width - THINNEST) / width, canvas.height / this.#lanes];
    const bars = (calls, colour) => {
      pen.fillStyle = getComputedStyle(canvas).getPropertyValue(colour);
      for (const call of calls) pen.fillRect((call.at - from) * scale, call.lane * height, Math.max(THINNEST, call.seconds * scale - 1.5), Math.max(1, height * 0.78));
    };
    if (found.length < this.#calls.length) bars(this.#calls, "--line");
    bars(found.filter((call) => call.tool !== "infer"), "--accent");
    bars(found.filter((call) => call.tool === "infer"), "--infer");
    bars(found.filter((call) => call.state !== "done"), "--error");
    bars(chosen ? [chosen] : [], "--text");
  }

  #inView() {
    const width = this.#end / 2 ** this.#zoom.value;
    return [Math.max(0, Math.min((this.#chosen?.at ?? 0) - width / 2, this.#end - width)), width];
  }

  #nearest({ offsetX, offsetY }) {
    const [from, width] = this.#inView();
    const time = from + (offsetX / this.#canvas.clientWidth) * width;
    const lane = Math.floor((offsetY / this.#canvas.clientHeight) * this.#lanes);
    const distance = (call) => Math.abs(call.lane - lane) * width * 0.05 + Math.max(0, call.at - time, time - call.at - call.seconds);
    return this.#found.reduce((best, call) => (distance(call) < distance(best) ? call : best));
  }
}
