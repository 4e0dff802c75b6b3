// What any page may have: progress to follow, zones to drop files on, options that explain themselves.

import { complain, load, refresh } from "./live.js";

const POLL_MS = 700;

async function follow() {
  const waiting = document.querySelector("[data-poll]");
  if (waiting && !document.hidden) {
    await load(waiting.dataset.poll || location.href).then(refresh).catch(complain);
  }
  const done = document.querySelector("[data-arrive]");
  // A list of skipped messages must be seen, so it holds the page.
  if (done && !document.getElementById("skipped")) location.replace(done.dataset.arrive);
  else setTimeout(follow, POLL_MS);
}
follow();

for (const zone of document.querySelectorAll(".drop")) {
  const input = zone.querySelector("input");
  const showChosen = () => {
    const { files } = input;
    const chosen = files.length > 1 ? `${files.length} files` : files[0]?.name;
    zone.querySelector(".chosen").textContent = chosen ?? "";
  };
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => zone.classList.toggle("over", type === "dragenter"));
  }
  input.addEventListener("change", () => {
    showChosen();
    if (input.files.length && "sendOnDrop" in input.form.dataset) input.form.requestSubmit();
  });
  addEventListener("pageshow", showChosen);
}

// A file that misses the zone would make the browser leave the page to show it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    const missed = event.dataTransfer.types.includes("Files") && event.target.type !== "file";
    if (missed) event.preventDefault();
  });
}

for (const select of document.querySelectorAll("select:has([data-about])")) {
  const about = document.getElementById(select.getAttribute("aria-describedby"));
  select.addEventListener("change", () => {
    about.textContent = select.selectedOptions[0].dataset.about;
  });
}
