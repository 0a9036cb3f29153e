// Draws the parts that shown.py and previews.py make: tables, pictures, scores, pages and text.
import { dialog } from "./dialog.js";
import { button, el, table } from "./parts.js";
import { sealedFrame } from "./sealed.js";

const percent = (share) => share.toLocaleString([], { style: "percent", maximumFractionDigits: 1 });

export const figure = (value, name) => el("div", {}, el("b", {}, value), el("small", {}, name));

function score({ right, total, accuracy, low, high, labels, mistakes }) {
  const figures = [figure(percent(accuracy), "accuracy"), figure(`${right.toLocaleString()} of ${total.toLocaleString()}`, "right"), figure(`${percent(low)}–${percent(high)}`, "95% interval")];
  const explained = "Precision: how often that answer was right. Recall: how many of that label's rows were found.";
  return el(
    "div.score",
    {},
    el("div.figures", {}, figures),
    el("div.mistakes", {}, el("h3", {}, "Mistakes"), mistakes ? table(mistakes) : el("p.faint", {}, "None.")),
    labels && el("div.labels", {}, el("h3", {}, "Labels"), table(labels), el("small", {}, explained)),
  );
}

const DRAW = {
  table,
  score,
  page: sealedFrame,
  picture: ({ source, title }) => el("img.picture", { src: source, alt: title || "A picture" }),
  heading: ({ text }) => el("h2", {}, text),
  paragraph: ({ text }) => el("p.paragraph", {}, text),
  text: ({ text }) => el("pre.card", { tabIndex: 0 }, text),
  note: ({ text }) => el("p.faint", {}, text),
};

export const drawPart = (part) => DRAW[part.kind](part);

// The side panel is narrow, so a result can be drawn again across the window.
export const enlarge = (title, draw) => button("Enlarge", () => dialog({ title, body: draw(), yes: "Close", no: null }), ".small.enlarge");

// Scores and pictures are open. So is the latest table, unless there are files to look at.
export function drawRegisters(parts, hasFiles) {
  const one = (part, at) => {
    const summary = el("summary", {}, el("h3", {}, `$${part.name}`), part.kind === "table" && el("span.count", {}, part.total.toLocaleString()));
    const larger = enlarge(`$${part.name}`, () => el("div.contents", {}, drawPart(part)));
    return el("details.register", { open: part.kind !== "table" || (at === 0 && !hasFiles) }, summary, larger, drawPart(part));
  };
  return parts.map(one);
}
