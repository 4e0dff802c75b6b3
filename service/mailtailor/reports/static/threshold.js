// The confusion matrix, and the dot on the ROC curve, follow the threshold slider.

addEventListener("input", ({ target: slider }) => {
  const view = slider.closest("[data-stops]");
  if (!view) return;
  const [ham, spam] = [Number(view.dataset.ham), Number(view.dataset.spam)];
  const [threshold, lost, caught, x, y, spamminess] = JSON.parse(view.dataset.stops)[slider.value];
  const fields = slider.form.elements;

  const counts = { caught, lost, missed: spam - caught, kept: ham - lost };
  for (const [name, count] of Object.entries(counts)) {
    fields[name].value = count.toLocaleString("en");
  }
  fields.spamminess.value = slider.ariaValueText = spamminess;
  fields.threshold.value = threshold.toFixed(3);
  fields.recall.value = `${((100 * caught) / spam).toFixed(1)}%`;
  fields.loss.value = `${((100 * lost) / ham).toFixed(2)}%`;
  const marker = view.querySelector(".marker");
  marker.setAttribute("cx", `${x}%`);
  marker.setAttribute("cy", `${y}%`);
});
