// Sends mail with a progress bar, and then shows the server's receipt and the training.

import { pageOf } from "./live.js";

const form = document.getElementById("upload");
const { files, user, label } = form.elements;
const [button, sending, status, bar, failure] = [
  "button", ".sending", "[role=status]", "progress", "[role=alert]",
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

function showAnswer(request) {
  try {
    const page = pageOf({ status: request.status, url: request.responseURL }, request.responseText);
    document.title = page.title;
    document.body.replaceWith(page.body);
    document.getElementById("main").focus();
  } catch (error) {
    const hint = request.status ? "" : " If you chose a folder, pack it as zip or tar first.";
    failure.textContent = error.message + hint;
    [failure.hidden, sending.hidden, button.disabled] = [false, true, false];
  }
}

files.addEventListener("change", () => (user.value ? button : user).focus());

form.addEventListener("submit", (event) => {
  event.preventDefault();
  [failure.hidden, sending.hidden, button.disabled] = [true, false, true];
  const body = new FormData();
  for (const file of files.files) body.append("files", file);
  // Not fetch, which reports no progress. The name is in the address, to be checked before the body.
  const request = new XMLHttpRequest();
  request.open("POST", `/upload?${new URLSearchParams({ user: user.value, label: label.value })}`);
  request.upload.addEventListener("progress", showProgress);
  request.addEventListener("loadend", () => showAnswer(request));
  request.send(body);
});
