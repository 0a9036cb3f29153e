// The "Past runs" panel. It shows one view, the list or a run, and refreshes that while it is in sight.
import { $, el, fill } from "./parts.js";
import { RunList } from "./past-list.js";
import { RunView } from "./past-run.js";

const PAUSE = 1500;
const trouble = el("p.card.error", { role: "alert", hidden: true });
let shown = null;
let timer = 0;

// `actions` has resume(id), and may have undo(id). With `inspected`, that run's lines are opened at once.
export function showRuns(actions, inspected) {
  const open = (id, inspect = false) => {
    const scrolled = $("past").scrollTop;
    const back = () => {
      show(list);
      $("past").scrollTop = scrolled;
      list.focus(id);
    };
    const run = new RunView(id, actions, back);
    show(run);
    run.focus();
    if (inspect) run.lines.open();
  };
  const list = new RunList(open);
  return inspected ? open(inspected, true) : show(list);
}

function show(view) {
  shown = view;
  trouble.hidden = true;
  fill($("past"), trouble, view.node);
  return refresh(view);
}

async function refresh(view) {
  clearTimeout(timer);
  const began = performance.now();
  const problem = $("past").hidden || document.hidden ? "" : await view.refresh().then(() => "", (error) => error.message);
  if (view !== shown) return;
  if (trouble.textContent !== problem) trouble.textContent = problem;
  trouble.hidden = !problem;
  clearTimeout(timer);
  timer = setTimeout(() => refresh(view), Math.max(PAUSE, 4 * (performance.now() - began))); // a large run is read less often
}
