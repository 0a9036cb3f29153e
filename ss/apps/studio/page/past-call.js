// One call in full: what was asked, what came back, and each try of a shaped infer.
import { counted, duration, el } from "./parts.js";

const SPEAKERS = { user: "Sent", assistant: "Sent as its earlier reply" };
const text = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
const card = (value) => el("pre.card", {}, text(value));

export function describe(call) {
  const facts = [`Call ${call.number}`, call.place, call.model, call.tokens > 0 && counted(call.tokens, "token"), duration(call.seconds)];
  const outcome = call.error ?? (call.state === "started" ? "It did not finish." : (call.answer ?? "Nothing."));
  return [
    el("small", {}, facts.filter(Boolean).join(" · ")),
    el("h3", {}, call.prompt === null ? "Arguments" : "Prompt"), card(call.prompt ?? call.request),
    el("h3", {}, call.error ? "Error" : "Answer"), card(outcome),
    ...retries(call.sent.filter((each) => !each.messages)),
    ...(call.prompt !== null && call.request.shape ? tries({ ...call, sent: call.sent.filter((each) => each.messages) }) : []),
  ];
}

function retries(refused) {
  return refused.length ? [el("h3", {}, `Sent again ${counted(refused.length, "time")}`), ...refused.map((each) => el("small.trouble", {}, each.objection))] : [];
}

function tries({ sent, request, state, tries: count }) {
  if (sent.length) return [el("h3", {}, "What was really sent"), ...sent.map(oneTry)];
  const why = count ? `This run kept no record of what was added to the prompt. It made ${counted(count, "request")}.` : state === "done" && request.examples ? "The answer came from the examples, or from an earlier run, so nothing was sent." : state === "done" ? "The answer was reused from an earlier run, so nothing was sent." : "No reply came.";
  return [el("small", {}, `Asked for as ${request.shape}. ${why}`)];
}

function oneTry({ messages, schema, weighed, reply, objection }, at, all) {
  const verdict = objection ? el("span.trouble", {}, `turned down: ${objection}`) : "it fitted";
  const asked = weighed
    ? [el("small", {}, "The built-in model was given the prompt as a multiple-choice question, and the likeliest choice was taken.")]
    : [...messages.flatMap(({ role, content }) => [el("small", {}, SPEAKERS[role] ?? role), card(content)]), schema && el("small", {}, "With this schema"), schema && card(schema)];
  return el("details.try", { open: all.length === 1 }, el("summary", {}, el("b", {}, `Try ${at + 1}`), " · ", verdict), el("div.stack", {}, asked, el("small", {}, "Reply"), card(reply || "Nothing.")));
}
