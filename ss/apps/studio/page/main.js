// Starts the page: connects the views to the state in model.js, and keeps that in step with the server.
import { drawBanner } from "./banner.js";
import { drawAudit } from "./before.js";
import { drawTests } from "./cases.js";
import { drawConflict } from "./conflict.js";
import { copyExample, drawExamples } from "./examples.js";
import { connectFiles, drawFileList } from "./files.js";
import { connectHeader, drawHeader, runShown } from "./header.js";
import { drawInputs } from "./inputs.js";
import { drawLineTable } from "./line-table.js";
import { drawRun } from "./live.js";
import { changed, onChange, page } from "./model.js";
import { $ } from "./parts.js";
import { showRuns } from "./past.js";
import { drawPreview } from "./preview.js";
import { create, drawPrograms, listed, open, refreshList, remove, rename } from "./programs.js";
import { watchForever } from "./run.js";
import { drawSamples } from "./samples.js";
import { resume, undo } from "./starting.js";
import { connectTabs, showTab } from "./tabs.js";
import { drawTriggers } from "./triggers.js";

const REFRESH = 2000; // ms
const drafts = () => [...page.programs.values()].map((each) => each.draft);

function fail(error) {
  page.failure = error;
  changed();
}

// Notices what has changed outside this tab, and tries again what has failed. Asking the model again is left to the user.
async function refresh() {
  const { shown } = page;
  const wanted = drafts().filter((draft) => draft.trouble || (draft === shown?.draft && !document.hidden));
  const unread = shown?.readings.trouble && !shown.readings.trouble.fromModel;
  const triggered = shown?.readings.found?.triggered && !document.hidden && !$("before").hidden;
  await Promise.allSettled([...wanted.map((draft) => draft.refresh()), triggered && shown.triggers.refresh(), unread && shown.readings.refresh(), !document.hidden && refreshList()]);
  setTimeout(refresh, REFRESH);
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason.constructor === Error) event.preventDefault(); // ours, and worded for the user
  fail(event.reason);
});
addEventListener("pagehide", () => drafts().forEach((draft) => draft.leave()));
addEventListener("beforeunload", (event) => [...page.programs.values()].every(({ draft, choices }) => draft.safe && !choices.copying) || event.preventDefault());
addEventListener("keydown", (event) => {
  const action = (event.ctrlKey || event.metaKey) && !$("dialog") && { Enter: runShown, s: () => page.shown?.draft.save() }[event.key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

const wanted = decodeURIComponent(location.hash.slice(1));
history.replaceState(null, "", "/"); // the token has been stored, and need not stay in view
connectHeader();
connectFiles();
connectTabs({ past: () => showRuns({ resume, undo }) });
showTab("before");
$("new").onclick = create;
$("rename").onclick = () => rename(page.shown);
$("delete").onclick = () => remove(page.shown);
$("hello").onclick = () => copyExample("hello.ss");
$("inputs").onsubmit = (event) => event.preventDefault();
$("editor").hidden = true;

await refreshList();
onChange(drawHeader, drawPrograms, drawExamples, drawBanner, drawConflict, drawInputs, drawTriggers, drawAudit, drawRun);
onChange(drawPreview, drawLineTable, drawFileList, drawSamples, drawTests);
changed();
const paths = listed(page);
if (paths.length) await open(paths.includes(wanted) ? wanted : paths[0]).catch(fail);
setTimeout(refresh, REFRESH);
watchForever();
