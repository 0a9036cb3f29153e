// Ties the page together: the list of programs, the editor's notes, and the buttons.
import { givenInputs, namedServers, showBefore, showUnfit } from "./before.js";
import { Editor } from "./editor.js";
import { Watcher } from "./live.js";
import { $, banner, button, dialog, el, fill, get, post, showTab } from "./parts.js";
import { showRuns } from "./past.js";
import { OpenFile } from "./saving.js";

addEventListener("unhandledrejection", ({ reason }) => banner(reason.message, button("Dismiss", () => file.remind())));

const listing = await get("files");
const editor = new Editor($("editor"), { changed, accept });
const file = new OpenFile(editor, listing.folder, understand);
const watcher = new Watcher({ moved, goTo });
let understood = null;
let timer;

function changed() {
  clearTimeout(timer);
  timer = setTimeout(understand, 250);
  queueMicrotask(() => editor.point(0));
  file.edited();
}

// First what is known at once; then, after a pause in the typing, what needs the model.
async function understand({ servers = [], pause = 600 } = {}) {
  const asked = { path: file.path, text: editor.text };
  const current = () => file.path === asked.path && editor.text === asked.text;
  const quick = await post("glance", asked);
  if (!current()) return;
  show(withEarlierReadings(quick));
  if (!quick.more && !servers.length) return;
  await new Promise((resolve) => setTimeout(resolve, pause));
  const full = current() && (await post("understand", { ...asked, servers }));
  if (full && current()) show(full);
}

// A line that the model has read keeps its note while other lines are typed.
function withEarlierReadings(quick) {
  const earlier = new Map(understood?.lines.filter((row) => row.loose && row.exact.length).map((row) => [row.source, row]));
  const keep = (row) => (row.pending && earlier.has(row.source) ? { ...earlier.get(row.source), line: row.line, last: row.last } : row);
  return { ...quick, lines: quick.lines.map(keep) };
}

function show(found) {
  understood = found;
  editor.annotate(found, found.problems.filter((each) => each.file === file.path));
  showBefore(found, { goTo, connect: () => understand({ servers: found.untrusted, pause: 0 }) });
}

async function accept(rows) {
  await file.save();
  await post("accept", { path: file.path, text: editor.text, readings: Object.fromEntries(rows.map((row) => [row.source, row.exact])) });
  await understand({ pause: 0 });
}

async function run(first) {
  if (file.path === null || watcher.live?.status === "running") return;
  clearTimeout(timer);
  $("run").disabled = $("try").disabled = true;
  try {
    await file.save();
    if (file.dirty || file.trouble) return;
    await understand({ pause: 0 });
    const servers = understood.untrusted;
    if (servers.length && (await dialog({ title: "Use this folder's servers?", body: namedServers(servers), yes: "Yes, use them" })) === null) return;
    if (servers.length) await understand({ servers, pause: 0 });
    const fresh = understood.lines.filter((row) => row.exact.length && !row.accepted);
    const body = fresh.map((row) => el("p.card", {}, el("code", {}, row.source), el("span", {}, row.says.join(" "))));
    if (fresh.length && (await dialog({ title: "Is this what you meant?", body, yes: "Yes, run it" })) === null) return;
    if (fresh.length) await accept(fresh);
    const { unfit } = await post("start", { path: file.path, inputs: givenInputs(), first, reuse: $("reuse").checked });
    if (!showUnfit(unfit)) await watcher.look();
  } finally {
    $("run").disabled = $("try").disabled = false;
  }
}

async function resume(id) {
  await file.save();
  const changes = await get("changes", { run: id });
  const body = [el("p", {}, changes), el("p", {}, 'To use your changes and keep the answers so far, cancel, tick "Reuse answers" and press Run.')];
  if (changes && (await dialog({ title: "Resume without your changes?", body, yes: "Resume as it was" })) === null) return;
  await post("resume", { run: id });
  await watcher.look();
}

function moved({ status, run: id, at, problems }) {
  const running = status === "running";
  $("stop").hidden = !running;
  $("run").hidden = $("try").hidden = $("reuse").parentNode.hidden = running;
  $("resume").hidden = !["failed", "stopped"].includes(status) || !id;
  const place = problems[0] ?? at;
  editor.point(status !== "done" && place.file === file.path ? place.line : 0, problems.length ? "failed-here" : "running-here");
}

async function goTo({ file: path, line }) {
  if (path !== file.path) await open(path);
  editor.goTo(line);
}

async function open(path) {
  await file.open(path);
  history.replaceState(null, "", `/#${encodeURIComponent(path)}`);
  document.title = `${path} · Strusky studio`;
  $("name").textContent = path;
  $("run").disabled = $("try").disabled = false;
  $("welcome").hidden = true;
  $("editor").hidden = false;
  editor.view.focus();
  list((await get("files")).programs);
}

function list(programs) {
  const item = (path) => el("li", {}, el("button", { onclick: () => open(path), ariaCurrent: path === file.path }, path));
  fill($("programs"), programs.map(item));
}

const copyExample = async (path) => open((await post("example", { path })).path);

async function create(refusal) {
  const body = refusal ? el("p.unfit", { role: "alert" }, refusal) : [];
  const name = (await dialog({ title: "What is the new program called?", body, field: true, yes: "Create" }))?.trim();
  if (!name) return;
  const path = name.endsWith(".ss") ? name : `${name}.ss`;
  await post("save", { path, text: "" }).then(() => open(path), (error) => create(error.message));
}

const tabs = ["before", "live", "past"];
for (const [at, name] of tabs.entries()) {
  $(`tab-${name}`).onclick = () => {
    showTab(name);
    return name === "past" && showRuns({ resume });
  };
  $(`tab-${name}`).onkeydown = ({ key }) => {
    const next = $(`tab-${tabs.at((at + { ArrowRight: 1, ArrowLeft: -1 }[key]) % tabs.length)}`);
    if (key !== "ArrowRight" && key !== "ArrowLeft") return;
    next.click();
    next.focus();
  };
}
addEventListener("keydown", (event) => {
  const action = (event.ctrlKey || event.metaKey) && !$("dialog").open && { Enter: () => run(null), s: () => file.save() }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
$("run").onclick = () => run(null);
$("try").onclick = () => run(3);
$("stop").onclick = () => post("stop");
$("resume").onclick = () => resume(watcher.live.run);
$("new").onclick = () => create();
$("hello").onclick = () => copyExample("hello.ss");
$("inputs").onsubmit = (event) => event.preventDefault();
$("folder").textContent = listing.folder;
$("examples-box").open = innerWidth > 900;
fill($("examples"), Object.entries(listing.examples).map(([path, title]) => el("li", {}, el("button", { title, onclick: () => copyExample(path) }, path.slice(0, -3).replaceAll("_", " ")))));

const wanted = decodeURIComponent(location.hash.slice(1));
history.replaceState(null, "", "/"); // the token has become a cookie, and need not stay in view
showTab("before");
$("editor").hidden = !listing.programs.length;
$("welcome").hidden = listing.programs.length > 0;
if (listing.programs.length) await open(listing.programs.includes(wanted) ? wanted : listing.programs[0]).catch((error) => (list(listing.programs), banner(error.message)));
watcher.forever();
