// One press does one thing. A held key or a double click never reaches whatever has just taken its target's place.

const SETTLE = 500; // ms: the usual longest gap in a double click
const waiting = new Map(); // each question that is too new to answer, with its timer
let keyWentDownOn = null;

function setReady(question, ready) {
  for (const each of question.querySelectorAll("button")) each.ariaDisabled = ready ? null : "true";
}

// Makes a question take no press until it has been on the page for a moment with none. Gives the question back.
export function settling(question) {
  const settle = () => {
    waiting.delete(question);
    setReady(question, true);
  };
  clearTimeout(waiting.get(question));
  waiting.set(question, setTimeout(settle, SETTLE));
  setReady(question, false);
  return question;
}

function carriedOver({ type, target, detail, key, repeat }) {
  if (type === "click") return detail > 1 && target.closest("button");
  if (!repeat || key === "Tab" || key.startsWith("Arrow")) return false;
  return target !== keyWentDownOn || (key === "Enter" && target.matches("button, input"));
}

function screen(event) {
  const { type, target, key, repeat } = event;
  if (type === "keydown" && !repeat) keyWentDownOn = target;
  const presses = type === "click" || key === " " ? target.closest("button") : key === "Enter" && !target.matches("textarea");
  const early = presses && [...waiting.keys()].find((each) => each.contains(target));
  if (early) settling(early);
  if (!early && !carriedOver(event)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

for (const type of ["click", "keydown"]) addEventListener(type, screen, { capture: true });
