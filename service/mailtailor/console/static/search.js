// Filters act as they are chosen. The page keeps its place, and each search is a step for Back.

import { enqueue, load } from "./live.js";

const form = document.querySelector("form[role=search]");
let shown = location.search;

async function show(query) {
  try {
    const page = await load(location.pathname + query);
    document.getElementById("results").replaceWith(page.getElementById("results"));
  } catch (error) {
    fillIn(shown); // the filters must go on describing the rows beneath them
    throw error;
  }
  shown = query;
  dispatchEvent(new Event("results"));
}

function fillIn(query) {
  const given = new URLSearchParams(query);
  for (const field of form.querySelectorAll("[name]")) {
    field.value = given.get(field.name) ?? field.options?.[0].value ?? "";
  }
}

function search(event) {
  event.preventDefault();
  const query = `?${new URLSearchParams(new FormData(form))}`;
  // Out of the search field, so that keys are shortcuts again.
  if (event.type === "submit") form.focus({ preventScroll: true });
  enqueue(async () => {
    await show(query);
    if (query !== location.search) history.pushState(null, "", query);
  });
}

if (form) {
  form.addEventListener("submit", search);
  form.addEventListener("change", (event) => event.target.matches("select") && search(event));
  addEventListener("popstate", () => {
    const query = location.search;
    fillIn(query);
    enqueue(() => query !== shown && show(query));
  });
}
