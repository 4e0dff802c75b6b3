// Labelling by click and by key. Rows stay in their places, so that a slip can be seen and undone.

import { complain, load, refresh, toast } from "./live.js";

const changes = []; // [id, the label before], for undoing
let queue = Promise.resolve(); // one request at a time, or quick keys could overtake each other

const rows = () => [...document.querySelectorAll("#messages tbody tr")];
const rowOf = (id) => document.getElementById(`row-${id}`);
const enqueue = (task) => (queue = queue.then(task).catch(complain));

async function send(id, label) {
  const body = new URLSearchParams({ id, label });
  for (const row of rows()) body.append("shown", row.dataset.id);
  refresh(await load(document.getElementById("messages").dataset.labels, { method: "POST", body }));
  toast(label ? `Labelled ${label}.` : "The label is removed.");
}

function setLabel({ dataset: { id } }, label) {
  enqueue(async () => {
    const before = rowOf(id).dataset.label;
    if (before === label) return;
    await send(id, label);
    changes.push([id, before]);
  });
}

/** Takes back the last change. If there is none, it removes the label of the chosen row. */
function undo(row) {
  enqueue(async () => {
    const [id, before] = changes.at(-1) ?? (row?.dataset.label ? [row.dataset.id, ""] : []);
    if (!id) return toast("There is nothing to undo.");
    await send(id, before);
    changes.pop();
    rowOf(id).focus();
  });
}

function move(row, step) {
  const all = rows();
  all[row ? all.indexOf(row) + step : 0]?.focus();
}

function labelAndMove(row, label) {
  if (row) setLabel(row, label);
  move(row, 1);
}

const KEYS = {
  j: (row) => move(row, 1),
  k: (row) => move(row, -1),
  s: (row) => labelAndMove(row, "spam"),
  h: (row) => labelAndMove(row, "ham"),
  u: undo,
  "/": () => document.querySelector("[type=search]")?.focus(),
};
const ARROWS = { ArrowDown: KEYS.j, ArrowUp: KEYS.k }; // these scroll, until a row is chosen

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const row = event.target.closest("#messages tbody tr");
  const action = KEYS[event.key] ?? (row && ARROWS[event.key]);
  if (!action) return;
  event.preventDefault();
  // A key that is held down may move, but must not label a whole page.
  if (!(event.repeat && "shu".includes(event.key))) action(row);
});

addEventListener("click", ({ target }) => {
  if (target.matches(".labels button")) setLabel(target.closest("tr"), target.value);
});

// Filters act as they are chosen, and the page keeps its place and focus.
const filters = document.querySelector(".filters");
function filter(event) {
  event.preventDefault();
  const address = `?${new URLSearchParams(new FormData(filters))}`;
  enqueue(async () => {
    document.getElementById("results").replaceWith((await load(address)).getElementById("results"));
    history.replaceState(null, "", address);
    changes.length = 0;
  });
}
filters?.addEventListener("submit", filter);
filters?.addEventListener("change", (event) => event.target.matches("select") && filter(event));
