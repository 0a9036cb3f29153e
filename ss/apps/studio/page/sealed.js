// A web page that a program wrote, in a frame where it can run nothing and load nothing.
import { el } from "./parts.js";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

export function sealedFrame({ html, title }) {
  // The sandbox and the policy stop scripts and requests. Neither stops a browser from connecting ahead for a link.
  const inert = new DOMParser().parseFromString(html, "text/html");
  for (const each of inert.querySelectorAll("link, meta, base, script, iframe, frame, object, embed, template")) each.remove();
  for (const link of inert.querySelectorAll("a, area")) {
    link.setAttribute("title", link.getAttribute("href") ?? "");
    for (const name of ["href", "xlink:href"]) link.removeAttribute(name);
  }
  const frame = el("iframe.page", { title });
  frame.setAttribute("sandbox", "");
  frame.srcdoc = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">${inert.documentElement.outerHTML}`;
  return frame;
}
