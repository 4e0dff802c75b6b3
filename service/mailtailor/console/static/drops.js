// Zones to drop files on.

const inputs = () => document.querySelectorAll(".drop input");

function showChosen() {
  for (const { files, parentElement: zone } of inputs()) {
    const chosen = files.length > 1 ? `${files.length.toLocaleString("en")} files` : files[0]?.name;
    zone.querySelector(".chosen").textContent = chosen ?? "";
  }
}
addEventListener("pageshow", showChosen);

for (const input of inputs()) {
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => input.parentElement.classList.toggle("over", type === "dragenter"));
  }
  input.addEventListener("change", () => {
    // The server would refuse them too, but only after they had been sent.
    const most = Number(input.dataset.most);
    const hint = `Choose at most ${most.toLocaleString("en")} files, or pack them into one zip archive.`;
    const fault = input.files.length > most ? hint : "";
    input.setCustomValidity(fault);
    input.form.querySelector(".failure").textContent = fault;
    if (input.files.length && "sendOnDrop" in input.form.dataset) {
      input.form.requestSubmit();
      input.value = ""; // or it would be sent again, in place of what is pasted next
    }
    showChosen();
  });
}

// A file that misses the zone would make the browser leave the page to show it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
    event.preventDefault();
    const [input, another] = inputs();
    if (type === "drop" && input && !another) {
      input.files = event.dataTransfer.files;
      input.dispatchEvent(new Event("change"));
    }
  });
}
