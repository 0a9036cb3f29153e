// The templates: the six jobs by their plain names, and then the other examples.
import { dialog } from "./dialog.js";
import { $, button, el, post, redraw } from "./parts.js";
import { open, refreshList } from "./programs.js";

export async function copyExample(name) {
  const { path, set_up } = await post("example", { path: name });
  await Promise.all([open(path), refreshList()]);
  if (!set_up) return;
  const body = [el("ol", {}, set_up.map((step) => el("li", {}, step))), el("p.faint", {}, "These steps are also at the end of the program.")];
  await dialog({ title: "Set this up before you run it", body, no: null });
}

export function drawExamples({ listing: { examples, jobs } }) {
  const item = (path) => el("li", {}, el("button", { title: examples[path], onclick: () => copyExample(path) }, jobs[path] ?? path.slice(0, -3).replaceAll("_", " ")));
  const card = ([path, name]) => button([el("b", {}, name), el("small", {}, examples[path].split(". ")[0].replace(/\.?$/, "."))], () => copyExample(path));
  redraw($("jobs"), jobs, () => Object.keys(jobs).map(item));
  redraw($("job-cards"), jobs, () => Object.entries(jobs).map(card));
  redraw($("examples"), examples, () => Object.keys(examples).filter((path) => !jobs[path]).map(item));
}
