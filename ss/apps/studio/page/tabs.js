// The tabs of the side panel. A new one needs only its button and section in index.html.
import { $ } from "./parts.js";

const tabs = () => [...document.querySelectorAll('[role="tab"]')];
const panelOf = (tab) => tab.getAttribute("aria-controls");

export function showTab(name) {
  for (const tab of tabs()) {
    const chosen = panelOf(tab) === name;
    $(panelOf(tab)).hidden = !chosen;
    Object.assign(tab, { ariaSelected: chosen, tabIndex: chosen ? 0 : -1 });
  }
}

// In a narrow window the panel is below the editor.
export function revealTab(name) {
  showTab(name);
  if (matchMedia("(max-width: 900px)").matches) document.querySelector("aside").scrollIntoView();
}

// `opened` has a function for each panel that loads when it is picked.
export function connectTabs(opened) {
  for (const [at, tab] of tabs().entries()) {
    tab.onclick = () => {
      showTab(panelOf(tab));
      return opened[panelOf(tab)]?.();
    };
    tab.onkeydown = (event) => {
      const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
      if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const next = tabs().at(to % tabs().length);
      next.focus();
      next.click();
    };
  }
}
