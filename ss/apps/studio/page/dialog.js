// A question that the page itself asks. Each has its own element, so none can take another's answer.
import { button, el } from "./parts.js";
import { settling } from "./presses.js";

// Resolves to "yes", to "other", or to null if it was declined.
// `check` is awaited on "yes". If it rejects, its message is shown and the dialog stays.
export function dialog({ title, body = [], yes = "OK", no = "Cancel", other, check }) {
  const refusal = el("p.unfit", { role: "alert", hidden: true });
  const agree = el("button.primary", {}, yes);
  const buttons = el("div.buttons", {}, no && button(no, () => box.close()), other && button(other, () => box.close("other")), agree);
  const onsubmit = async (event) => {
    event.preventDefault();
    agree.disabled = true;
    try {
      await check?.();
      box.close("yes");
    } catch (error) {
      Object.assign(refusal, { hidden: false, textContent: error.message });
      agree.disabled = false;
    }
  };
  const box = el("dialog", { id: "dialog", ariaLabel: title }, el("form", { onsubmit }, el("h2", {}, title), body, refusal, buttons));
  document.body.append(settling(box));
  box.showModal();
  (box.querySelector("textarea, input:not([type=checkbox])") ?? agree).focus();
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue || null);
    };
  });
}
