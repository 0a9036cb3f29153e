// What a run asks. It sits under the output, which it is often about. A form answers only the question that it was made for.
import { button, el } from "./parts.js";
import { settling } from "./presses.js";
import { reviewForm } from "./review.js";

// How a question for a terminal ends, and the answer that each button gives. The last is the one that does nothing.
const ENDINGS = { "[y/N]": { Yes: "y", No: "n" }, "[r/s/STOP]": { "Repeat it": "r", "Skip it": "s", "Stop here": "stop" } };
const ariaLabel = "The program's question";

function choiceForm(run, ending) {
  const { question, asking } = run;
  const choices = Object.entries(ENDINGS[ending]).map(([label, text]) => button(label, () => run.answer(asking, text)));
  choices.at(-1).classList.add("first-focus");
  return el("form", { ariaLabel }, el("h3", {}, question.trimEnd().slice(0, -ending.length).trimEnd()), el("div.buttons", {}, choices));
}

function textForm(run) {
  const { question, asking } = run;
  const answer = el("input", { ariaLabel: question, autocomplete: "off" });
  const send = el("button.primary", {}, "Answer");
  const onsubmit = (event) => {
    event.preventDefault();
    send.disabled = true;
    run.answer(asking, answer.value).finally(() => (send.disabled = false));
  };
  return el("form", { onsubmit, ariaLabel }, el("h3", {}, question), answer, el("div.buttons", {}, button("Stop the run", () => run.stop()), send));
}

export function questionForm(run) {
  const ending = Object.keys(ENDINGS).find((each) => run.question.trimEnd().endsWith(each));
  return settling(run.review ? reviewForm(run) : ending ? choiceForm(run, ending) : textForm(run));
}
