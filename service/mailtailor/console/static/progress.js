// Following a training. The part marked data-poll says where to ask, data-arrive where to go then.

import { complain, load, refresh } from "./live.js";

const POLL_MS = 700;

async function poll(waiting) {
  try {
    refresh(await load(waiting.dataset.poll || location.href));
  } catch (error) {
    if (![403, 404].includes(error.status)) return complain(error);
    // The user or the job is gone, and asking again won't help.
    const notice = { className: "notice error", role: "alert", textContent: error.message };
    waiting.replaceWith(Object.assign(document.createElement("p"), notice));
  }
}

async function follow() {
  const waiting = document.querySelector("[data-poll]");
  if (waiting && !document.hidden) await poll(waiting);
  const done = document.querySelector("[data-arrive]");
  if (done) location.replace(done.dataset.arrive);
  else setTimeout(follow, POLL_MS);
}
follow();
