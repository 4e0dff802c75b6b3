// Labelling by click and by key. Rows stay in their places, so that a slip can be seen and undone.

import { enqueue, load, refresh, toast } from "./live.js";

const ROW = "#messages tbody tr";

const selected = new Set(); // of ids
let lastTicked; // where a range begins
let changes = []; // for undoing: each maps ids to the labels that they had before

const rows = () => [...document.querySelectorAll(ROW)];
const rowOf = (id) => document.getElementById(`row-${id}`);
const lastChangeOf = (id) => changes.findLast((change) => change.has(id));

/** What only this page knows: the selection, and what can be undone. */
function paint() {
  const all = rows();
  if (!all.length) return;
  for (const row of all) {
    const { id, label } = row.dataset;
    const [back, canUndo] = [row.querySelector(".back"), Boolean(lastChangeOf(id))];
    back.textContent = canUndo ? "Undo" : "Clear";
    back.disabled = !canUndo && !label;
    row.querySelector("[type=checkbox]").checked = selected.has(id);
  }
  const [everything, some] = [document.getElementById("select-all"), selected.size > 0];
  everything.checked = selected.size === all.length;
  everything.indeterminate = some && !everything.checked;
  document.getElementById("selection").hidden = !some;
  document.querySelector("#selection output").value = `${selected.size} selected`;
}

async function send(ids, label) {
  const body = new URLSearchParams({ label });
  for (const id of ids) body.append("id", id);
  for (const row of rows()) body.append("shown", row.dataset.id);
  refresh(await load(document.getElementById("messages").dataset.labels, { method: "POST", body }));
}

function setLabel(ids, label) {
  enqueue(async () => {
    const before = new Map(ids.map((id) => [id, rowOf(id).dataset.label]).filter(([, old]) => old !== label));
    if (before.size) {
      await send(before.keys(), label);
      changes.push(before);
    }
    for (const id of ids) selected.delete(id);
    paint();
    const what = ids.length > 1 ? `${ids.length} messages` : "the message";
    toast(label ? `Labelled ${what} as ${label}.` : `Cleared the label of ${what}.`);
  });
}

/** Restores what `ids` had before `change`. */
async function restore(change, ids) {
  for (const [label, theirs] of Map.groupBy(ids, (id) => change.get(id))) {
    await send(theirs, label);
    for (const id of theirs) change.delete(id);
    changes = changes.filter(({ size }) => size);
    paint();
  }
  rowOf(ids[0]).focus();
  toast("Undone.");
}

function undo() {
  enqueue(() => {
    const last = changes.at(-1);
    return last ? restore(last, [...last.keys()]) : toast("There is nothing to undo.");
  });
}

function undoOrClear({ dataset: { id } }) {
  if (!lastChangeOf(id)) return setLabel([id], "");
  enqueue(() => lastChangeOf(id) && restore(lastChangeOf(id), [id]));
}

function select(some, isSelected) {
  for (const { dataset } of some) selected[isSelected ? "add" : "delete"](dataset.id);
  paint();
}

function tick(row, asRange) {
  const all = rows();
  const [here, there] = [all.indexOf(row), all.indexOf(rowOf(lastTicked))];
  const range = all.slice(Math.min(here, there), Math.max(here, there) + 1);
  select(asRange && there >= 0 ? range : [row], !selected.has(row.dataset.id));
  lastTicked = row.dataset.id;
}

function move(row, step) {
  const all = rows();
  all[row ? all.indexOf(row) + step : 0]?.focus();
}

function labelByKey(row, label) {
  if (selected.size) return setLabel([...selected], label);
  if (row) setLabel([row.dataset.id], label);
  move(row, 1);
}

const MOVES = { j: (row) => move(row, 1), k: (row) => move(row, -1) };
const ARROWS = { ArrowDown: MOVES.j, ArrowUp: MOVES.k }; // these scroll, until a row is chosen
const ACTIONS = {
  s: (row) => labelByKey(row, "spam"),
  h: (row) => labelByKey(row, "ham"),
  c: (row) => labelByKey(row, ""),
  x: (row) => row && tick(row),
  u: undo,
  Escape: () => select(rows(), false),
  "/": () => document.querySelector("[type=search]")?.focus(),
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("[type=search]")) return;
  const row = target.closest(ROW);
  const action = MOVES[key] ?? ACTIONS[key] ?? (row && ARROWS[key]);
  if (!action) return;
  event.preventDefault();
  // A key that is held down may move, but must not label a whole page.
  if (!(event.repeat && key in ACTIONS)) action(row);
});

addEventListener("click", ({ target, shiftKey }) => {
  const row = target.closest(ROW);
  if (target.matches("#select-all")) select(rows(), target.checked);
  else if (target.matches("#selection button")) setLabel([...selected], target.value);
  else if (row && target.matches("[type=checkbox]")) tick(row, shiftKey);
  else if (row && target.matches(".back")) undoOrClear(row);
  else if (row && target.matches("button")) setLabel([row.dataset.id], target.value);
});

addEventListener("results", () => {
  selected.clear();
  changes = [];
});

// After a reload or Back, the chosen row is chosen again. Review drops labelled rows, so the rows
// after it stand in for it.
addEventListener("focusin", ({ target }) => {
  const all = rows();
  const chosen = all.indexOf(target.closest(ROW));
  if (chosen < 0) return;
  sessionStorage.place = JSON.stringify([location.href, all.slice(chosen).map((row) => row.id)]);
});
const [address, onwards] = JSON.parse(sessionStorage.place ?? "[]");
if (address === location.href && performance.getEntriesByType("navigation")[0].type !== "navigate") {
  onwards.map((id) => document.getElementById(id)).find(Boolean)?.focus();
}
