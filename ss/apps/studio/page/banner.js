// The banner above the editor. It is worked out from the state, so it goes when its cause does.
import { changed, page } from "./model.js";
import { $, CHANGED, GONE, button, el, redraw } from "./parts.js";
import { close } from "./programs.js";

function download({ path, editor }) {
  const href = URL.createObjectURL(new Blob([editor.text]));
  el("a", { href, download: path.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
}

function dismiss() {
  page.failure = null;
  changed();
}

// The most pressing cause, as its words and its buttons.
function cause({ shown, failure }) {
  const { path, draft, readings } = shown ?? {};
  const trouble = draft?.trouble;
  if (trouble?.status === CHANGED && draft.dirty) {
    const also = failure ? ` ${failure.message}` : "";
    return [`${path} was changed outside the studio, or in another tab, so your edit is not saved.${also}`, also ? { "Download my text": () => download(shown) } : {}];
  }
  if (trouble?.status === GONE) return [failure?.message ?? trouble.message, { "Save it again": () => draft.keepMine(), "Close it": () => close(shown) }];
  if (trouble) return [trouble.message, draft.dirty ? { "Try again": () => draft.save(), "Download my text": () => download(shown) } : {}];
  if (failure) return [failure.message, { Dismiss: dismiss }];
  if (readings?.trouble) return [readings.trouble.message, { "Try again": () => readings.refresh() }];
  if (draft?.others.length) return [`An edit of ${path} was left unsaved, and the file has another text.`, {}];
  if (draft?.setAside) return [`The other text is kept as ${draft.setAside}.`, { Dismiss: () => Object.assign(draft, { setAside: null }).changed() }];
  return ["", {}];
}

export function drawBanner(state) {
  const [message, actions] = cause(state);
  $("banner").hidden = !message;
  redraw($("banner"), [state.shown?.draft.id, message, Object.keys(actions)], () => [el("span", {}, message), ...Object.entries(actions).map(([label, act]) => button(label, act))]);
}
