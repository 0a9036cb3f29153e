// Two texts of one program, side by side. Whichever is not chosen is set aside as a program of its own.
import { CHANGED, $, button, el, moment, redraw } from "./parts.js";
import { settling } from "./presses.js";

// Marks the lines that the other text lacks. Where there are none, it marks the stretch whose order differs.
function differing(ours, theirs) {
  let [from, tail] = [0, 0];
  const most = Math.min(ours.length, theirs.length);
  while (from < most && ours[from] === theirs[from]) from++;
  while (from + tail < most && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const only = (lines, others) => {
    const [middle, otherMiddle] = [lines, others].map((each) => each.slice(from, each.length - tail));
    const there = new Set(otherMiddle);
    const moved = middle.every((line) => there.has(line));
    return lines.map((line, at) => at >= from && at < lines.length - tail && (moved || !there.has(line)));
  };
  return [only(ours, theirs), only(theirs, ours)];
}

function sides({ draft, editor }) {
  const { theirs, trouble, others: [other] } = draft;
  if (trouble?.status === CHANGED && draft.dirty && theirs) {
    return [
      { title: "Your edit", text: editor.text, label: "Keep mine", choose: () => draft.keepMine(theirs) },
      { title: "On disk now", text: theirs.text, label: "Use the one on disk", choose: () => draft.useTheirs() },
    ];
  }
  if (trouble || !other) return null;
  return [
    { title: `The unsaved edit${other.time ? `, from ${moment(other.time * 1000)}` : ""}`, text: other.text, label: "Use this edit", choose: () => draft.adopt(other) },
    { title: "On disk now", text: draft.onDisk, label: "Use the one on disk", choose: () => draft.decline(other) },
  ];
}

function compared(both) {
  const lines = both.map((each) => each.text.split("\n"));
  const marks = differing(...lines);
  const side = ({ title, label, choose }, at) => {
    const text = el("pre", { tabIndex: 0 }, lines[at].map((line, number) => el(marks[at][number] ? "mark" : "span", {}, line)));
    return el("section", { ariaLabel: title }, el("h3", {}, title), text, button(label, choose));
  };
  return settling(el("div", {}, both.map(side), el("small", {}, "Lines that differ are marked. The text that you do not choose is kept as a copy beside the program.")));
}

export function drawConflict({ shown }) {
  const both = shown && sides(shown);
  $("conflict").hidden = !both;
  if (!redraw($("conflict"), [shown?.draft.id, both, shown?.draft.theirs?.version], () => both && compared(both))) return;
  for (const text of $("conflict").querySelectorAll("pre")) text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - 40;
}
