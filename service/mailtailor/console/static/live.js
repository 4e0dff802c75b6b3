// Fetching pages that the server has rendered, and taking parts of them into this one.

const TOAST_MS = 5000;

/** An answer as a page. A failure is thrown, in the server's own words. */
export function pageOf({ status, url }, text) {
  if (!status) throw new Error("The server doesn't answer.");
  if (new URL(url).pathname === "/sign-in") {
    location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname })}`);
    throw new Error("Your session has ended.");
  }
  const page = new DOMParser().parseFromString(text, "text/html");
  if (status < 400) return page;
  const reason = page.querySelector("[role=alert]")?.textContent;
  throw new Error(reason || `The server answered with status ${status}.`);
}

export async function load(address, options) {
  const response = await fetch(address, options).catch(() => Response.error());
  return pageOf(response, await response.text());
}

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
    again.focus({ preventScroll: true });
  }
}

export function toast(text, tone = "") {
  const note = Object.assign(document.createElement("p"), { textContent: text, className: tone });
  document.querySelector(".toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

export const complain = (error) => toast(error.message, "error");
