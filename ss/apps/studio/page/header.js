// The header. Run, Try and Resume act on the program that it names. No button ever takes another's place under the mouse.
import { page } from "./model.js";
import { $ } from "./parts.js";
import { resume, run } from "./starting.js";

const busy = () => Boolean(page.start || page.run?.running);

export function runShown(options) {
  if (page.shown && !busy()) return run(page.shown, options);
}

export function connectHeader() {
  $("run").onclick = () => runShown();
  $("try").onclick = () => runShown({ first: 3 });
  $("resume").onclick = () => resume(page.run.run);
  $("reuse").onchange = () => page.shown.choices.set({ reuse: $("reuse").checked });
  $("stop").onclick = () => {
    page.start?.withdraw();
    return page.run?.running && page.run.stop();
  };
}

export function drawHeader({ shown, run: current, notice }) {
  const say = (id, text) => $(id).textContent !== text && ($(id).textContent = text);
  document.title = shown ? `${shown.path} · Strusky studio` : "Strusky studio";
  say("name", shown?.path ?? "Strusky studio");
  say("saved", !shown ? "" : shown.draft.trouble ? "Not saved" : shown.draft.dirty ? "Saving…" : "Saved");
  say("notice", notice || (page.start ? `Getting ready to run ${page.start.path}…` : ""));
  $("run").disabled = $("try").disabled = $("reuse").disabled = !shown || busy();
  $("reuse").checked = Boolean(shown?.choices.reuse);
  $("managing").hidden = !shown;
  $("stop").disabled = !busy();
  $("resume").hidden = !(current?.resumable && current.path === shown?.path);
  $("resume").disabled = busy();
  $("run").classList.toggle("primary", $("resume").hidden);
}
