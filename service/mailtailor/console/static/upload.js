// Sends mail with a progress bar, and then shows the server's receipt and the training.

import { ask } from "./forms.js";
import { complain, pageOf } from "./live.js";

const form = document.getElementById("upload");
const { files, user, label } = form.elements;
const [button, sending, status, bar, failure] = [
  "button", ".sending", "[role=status]", "progress", ".failure",
].map((selector) => form.querySelector(selector));

function showProgress({ loaded, total }) {
  if (loaded < total) {
    bar.value = loaded / total;
    status.textContent = `Uploading, ${Math.floor(100 * bar.value)}%`;
  } else {
    bar.removeAttribute("value");
    status.textContent = "Reading the messages";
  }
}

function showAnswer({ status, responseURL: url, responseText }) {
  try {
    const redirected = Boolean(url) && new URL(url).pathname !== "/upload";
    const page = pageOf({ status, redirected, url }, responseText);
    document.title = page.title;
    document.body.replaceWith(page.body);
    history.replaceState(null, "", document.getElementById("receipt").dataset.address);
    document.getElementById("main").focus();
  } catch (error) {
    if (!status) error.message += " If you chose a folder, pack it as zip or tar first.";
    complain(error, form);
    [sending.hidden, button.disabled] = [true, false];
  }
}

files.addEventListener("change", () => (user.value ? button : user).focus());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  failure.replaceChildren();
  const { question, action } = label.selectedOptions[0].dataset;
  if (question && !(await ask(question, action))) return;
  [sending.hidden, button.disabled] = [false, true];
  const body = new FormData();
  for (const file of files.files) body.append("files", file);
  // Not fetch, which reports no progress. The name is in the address, to be checked before the body.
  const request = new XMLHttpRequest();
  request.open("POST", `/upload?${new URLSearchParams({ user: user.value, label: label.value })}`);
  request.upload.addEventListener("progress", showProgress);
  request.addEventListener("loadend", () => showAnswer(request));
  request.send(body);
});
