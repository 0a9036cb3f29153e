// The "Past runs" panel. A run's calls are drawn on a canvas, and only the rows in view exist, so size costs little.
import { $, badge, button, counted, downloads, duration, el, fill, get } from "./parts.js";

const ROW = 30;
const ROWS = 6;
const when = (run) => new Date(run.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const cost = (run) => `${counted(run.model_calls ?? 0, "model call")}, ${counted(run.tokens ?? 0, "token")}`;

export async function showRuns(actions) {
  const runs = await get("runs");
  const item = (run) => el("button.run", { onclick: () => showRun(run.id, actions) }, el("span.row", {}, el("b", {}, run.file), badge(run.status)), el("small", {}, `${when(run)} · ${cost(run)}`));
  fill($("past"), runs.length ? runs.map(item) : el("p.faint", {}, "Nothing has run in this folder yet."));
}

async function showRun(id, actions) {
  const run = await get("past", { run: id });
  const calls = run.calls.map(([key, line, tool, state, start, seconds, gist]) => ({ key, line, tool, state, start, seconds, gist }));
  const lanes = placeOnLanes(calls);
  const canvas = el("canvas", { role: "img", ariaLabel: "When each call ran" });
  const rows = el("div.rows");
  const list = el("div.calls", { tabIndex: 0, role: "listbox", ariaLabel: "Calls" }, rows);
  const detail = el("div", { id: "call" });
  const end = calls.reduce((last, call) => Math.max(last, call.at + call.seconds), 0.001);
  const zoom = el("input", { type: "range", min: 0, max: Math.log2(Math.max(1, calls.length / 10)), step: "any", value: 0, ariaLabel: "Zoom" });
  let chosen = 0;

  const inView = () => {
    const width = end / 2 ** zoom.value;
    return [Math.max(0, Math.min(calls[chosen].at - width / 2, end - width)), width];
  };
  const drawRows = () => {
    const first = Math.floor(list.scrollTop / ROW);
    rows.style.cssText = `height:${calls.length * ROW}px;padding-top:${first * ROW}px`;
    fill(rows, calls.slice(first, first + ROWS + 2).map((call, at) =>
      el("div", { role: "option", ariaSelected: first + at === chosen, onclick: () => choose(first + at) },
        el("small", {}, `line ${call.line}`), el(call.tool === "infer" ? "b.t-strong" : "b", {}, call.tool), el("span", {}, call.gist), el("small", {}, duration(call.seconds)))));
  };
  const choose = async (index) => {
    const mine = (chosen = Math.max(0, Math.min(index, calls.length - 1)));
    list.scrollTop = Math.min(chosen * ROW, Math.max(list.scrollTop, (chosen + 1 - ROWS) * ROW));
    drawRows();
    draw(canvas, calls, lanes, inView(), chosen);
    const call = await get("call", { run: id, key: calls[mine].key });
    if (mine === chosen && call) fill(detail, describe(call));
  };
  list.onscroll = drawRows;
  zoom.oninput = () => draw(canvas, calls, lanes, inView(), chosen);
  list.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: ROWS, PageUp: -ROWS, End: calls.length, Home: -calls.length }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen + step);
  };
  canvas.onclick = ({ offsetX, offsetY }) => {
    const [from, width] = inView();
    const [time, lane] = [from + (offsetX / canvas.clientWidth) * width, Math.floor((offsetY / canvas.clientHeight) * lanes)];
    const distance = (call) => Math.abs(call.lane - lane) * end + Math.max(0, call.at - time, time - call.at - call.seconds);
    choose(calls.reduce((best, call, at) => (distance(call) < distance(calls[best]) ? at : best), 0));
  };

  const back = button("← All runs", () => showRuns(actions), ".quiet");
  const timeline = [el("h3", {}, "Timeline"), canvas, el("div.row", {}, el("small", {}, `${counted(calls.length, "call")} in ${duration(end)}, up to ${lanes} at once`), calls.length > 40 && zoom), list, detail];
  fill($("past"), back, el("div.row", {}, el("b", {}, run.file), badge(run.status), run.resumable && button("Resume", () => actions.resume(id), ".small.primary")),
    el("small", {}, `${when(run)} · ${cost(run)}`), run.error && el("pre.card.error", {}, run.error), calls.length > 0 && timeline, downloads(run.files));
  back.focus();
  if (calls.length) choose(Math.max(0, calls.findIndex((call) => call.tool === "infer")));
}

// Each call takes the first free lane. A long pause, as before a resume, is closed up.
function placeOnLanes(calls) {
  const ends = [];
  let [skipped, latest] = [calls[0]?.start ?? 0, 0];
  for (const call of calls) {
    skipped += Math.max(0, call.start - skipped - latest - 2);
    call.at = call.start - skipped;
    const free = ends.findIndex((end) => end <= call.at + 0.0002);
    call.lane = free < 0 ? ends.length : free;
    latest = Math.max(latest, (ends[call.lane] = call.at + call.seconds));
  }
  return ends.length;
}

function draw(canvas, calls, lanes, [from, width], chosen) {
  canvas.style.height = `${Math.min(160, lanes * 14)}px`;
  Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const [infer, tool, failed, picked] = ["--infer", "--accent", "--error", "--text"].map((name) => style.getPropertyValue(name));
  const [scale, height] = [canvas.width / width, canvas.height / lanes];
  const bar = (call, colour) => {
    pen.fillStyle = colour;
    pen.fillRect((call.at - from) * scale, call.lane * height, Math.max(2, call.seconds * scale - 1.5), Math.max(1, height * 0.78));
  };
  for (const call of calls) bar(call, call.state !== "done" ? failed : call.tool === "infer" ? infer : tool);
  bar(calls[chosen], picked);
}

function describe(call) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
  const spent = [call.model, call.tokens > 0 && counted(call.tokens, "token"), duration(call.seconds)].filter(Boolean).join(" · ");
  const outcome = call.error ?? (call.state === "started" ? "It did not finish." : call.answer === null ? "Nothing." : text(call.answer));
  return [el("h3", {}, call.prompt === null ? "Arguments" : "Prompt"), el("pre.card", {}, call.prompt ?? text(call.request)),
    el("h3", {}, call.error ? "Error" : "Answer"), el("pre.card", {}, outcome), el("small", {}, spent)];
}
