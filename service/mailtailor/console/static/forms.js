// Forms are sent from here. So a refusal keeps what was typed, and Back never has a POST to repeat.
//
// An answer is a redirect, a #result to show, or parts of this page with a notice. With a notice
// alone, the parts are fetched.

import { complain, load, parse, refresh, toast } from "./live.js";

/** Whether the person wants to go on. `action` is written on the button that does. */
export function ask(question, action) {
  const dialog = document.querySelector("dialog");
  dialog.querySelector("#question").textContent = question;
  dialog.querySelector("[value=yes]").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export async function send(form, button) {
  const body = new FormData(form, button);
  form.querySelector(".failure")?.replaceChildren();
  form.ariaBusy = "true";
  try {
    await showAnswer(await load(form.getAttribute("action"), { method: "POST", body }), form);
  } catch (error) {
    complain(error, form);
  } finally {
    form.ariaBusy = null;
  }
}

async function showAnswer(answer, form) {
  const result = answer.getElementById("result");
  if (result) {
    history.pushState({ result: result.innerHTML }, "");
    showResult();
    document.getElementById("result").focus({ preventScroll: true });
    return scrollTo(0, 0);
  }
  const notice = answer.getElementById("done").textContent;
  refresh(answer.querySelector("[data-live]") ? answer : await load(location.href));
  form.reset();
  toast(notice);
}

// The server stores no result. The browser's history does, for Back and for a reload.
function showResult() {
  const parts = parse(history.state?.result ?? "").body.childNodes;
  if (!location.hash || parts.length) document.getElementById("result")?.replaceChildren(...parts);
}
addEventListener("popstate", showResult);
showResult();

addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const { question } = form.dataset;
  if (!question || (await ask(question, button.textContent))) send(form, button);
});

// The second click of a double click would take back the first.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.matches("form [aria-pressed]")) event.preventDefault();
});

// A choice with data-shows has a fieldset for each option, and only the chosen one is sent.
addEventListener("change", ({ target }) => {
  if (!target.matches("[data-shows]")) return;
  for (const part of target.form.querySelectorAll("fieldset")) {
    part.hidden = part.disabled = part.name !== target.value;
  }
});

addEventListener("click", async ({ target }) => {
  const field = document.getElementById(target.dataset.copies);
  if (!field) return;
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    toast("Copied.");
  } catch {
    toast("It is selected. Copy it with your keyboard."); // there is no clipboard without TLS
  }
});
