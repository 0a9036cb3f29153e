// One row of a %review. What is typed picks a choice, and Enter sends it. The form answers only its own question.
import { button, el } from "./parts.js";

// The place of the choice that some typing stands for, or -1. A name comes before a number, as on a terminal.
function meant(typed, { choices, numbered }) {
  const [folded, sought] = [choices.map((each) => each.toLowerCase()), typed.toLowerCase()];
  const exact = [choices.indexOf(typed), folded.indexOf(sought)].find((at) => at >= 0);
  if (exact !== undefined || !numbered) return exact ?? -1;
  if (/^\d+$/.test(typed)) return typed <= choices.length ? typed - 1 : -1;
  return [folded.findIndex((each) => each.startsWith(sought)), folded.findIndex((each) => each.includes(sought))].find((at) => at >= 0) ?? -1;
}

export function reviewForm(run) {
  const { review, asking } = run;
  const { number, total, cells, field, value, choices, numbered, again } = review;
  const hint = choices.length ? `Type a choice${numbered ? " or its number" : ""}` : "Type the right value";
  const input = el("input", { ariaLabel: field, placeholder: hint, autocomplete: "off" });
  const send = el("button.primary");
  const refusal = el("p.unfit", { role: "alert", hidden: !again }, choices.length ? "That is none of the choices." : "That does not fit. Give the same kind of value as it has now.");
  const choice = (text, at) => el("button.choice", { type: "button", tabIndex: -1, onclick: () => answer(text) }, numbered && el("kbd", {}, at + 1), text);
  const options = choices.map(choice);
  let picked = -1;

  function pick() {
    const typed = input.value.trim();
    picked = typed ? meant(typed, review) : choices.indexOf(value);
    options.forEach((each, at) => (each.ariaPressed = at === picked));
    options[picked]?.scrollIntoView({ block: "nearest" });
    send.textContent = !typed ? "Keep it" : picked >= 0 ? `Choose ${choices[picked]}` : "Change it";
  }

  function answer(text) {
    if (send.disabled) return;
    send.disabled = true;
    run.answer(asking, text).finally(() => (send.disabled = false));
  }

  function onsubmit(event) {
    event.preventDefault();
    const typed = input.value.trim();
    if (!typed || !choices.length) answer(typed);
    else if (picked >= 0) answer(choices[picked]);
    else refusal.hidden = false;
  }

  input.oninput = () => {
    refusal.hidden = true;
    pick();
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !choices.length) return;
    event.preventDefault();
    input.value = choices[Math.max(0, Math.min(choices.length - 1, picked + step))];
    input.select();
    input.oninput();
  };
  pick();
  return el(
    "form.review",
    { onsubmit, ariaLabel: "Review" },
    el("div.row", {}, el("h3", {}, `Row ${number.toLocaleString()} of ${total.toLocaleString()}`), el("progress", { max: total, value: number - 1, ariaLabel: "Rows reviewed" })),
    el("dl", { tabIndex: 0 }, cells.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)])),
    el("p.now", {}, `${field} is `, el("b", {}, value || "(empty)")),
    options.length > 0 && el("div.choices", {}, options),
    input,
    refusal,
    el("small", {}, "Enter keeps it, or takes what you typed. Each answer is saved, so you can stop and resume."),
    el("div.buttons", {}, button("Stop for now", () => run.stop()), send),
  );
}
