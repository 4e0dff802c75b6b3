// Fetching pages that the server has rendered, and taking parts of them into this one.

const TOAST_MS = 6000;

/** Thrown when the server has sent the browser elsewhere. It is no failure. */
export class Leaving extends Error {}

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** An answer as a page. A failure is thrown, in the server's own words. */
export function pageOf({ status, redirected, url }, text) {
  if (!status) throw new Error("The server doesn't answer.");
  if (redirected) {
    const isDetour = document.getElementById("sign-in") || url === location.href;
    location[isDetour ? "replace" : "assign"](url);
    throw new Leaving();
  }
  const page = parse(text);
  if (status < 400) return page;
  const reason = page.querySelector("[role=alert]")?.textContent;
  throw Object.assign(new Error(reason || `The server answered with status ${status}.`), { status });
}

export async function load(address, options) {
  const response = await fetch(address, options).catch(() => Response.error());
  return pageOf(response, await response.text());
}

let queue = Promise.resolve();

/** One request at a time, or quick keys could overtake each other. */
export const enqueue = (task) => (queue = queue.then(task).catch(complain));

/** Replace each part marked data-live that differs in `page`. The focus stays where it was. */
export function refresh(page) {
  const focused = document.activeElement;
  const around = focused.closest("[data-live]");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  if (!focused.isConnected) {
    const again = document.getElementById(focused.id) ?? document.getElementById(around.id);
    again?.focus({ preventScroll: true });
  }
}

export function toast(text, tone = "") {
  const note = Object.assign(document.createElement("p"), { textContent: text, className: tone });
  document.querySelector(".toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** In the form's own place for failures, if it has one. */
export function complain(error, form) {
  if (error instanceof Leaving) return;
  const place = form?.querySelector(".failure");
  if (place) place.textContent = error.message;
  else toast(error.message, "error");
}
