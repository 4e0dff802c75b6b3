// The confusion matrix, and the dot on the ROC curve, follow the threshold slider.

for (const view of document.querySelectorAll("[data-stops]")) {
  const stops = JSON.parse(view.dataset.stops);
  const [ham, spam] = [Number(view.dataset.ham), Number(view.dataset.spam)];
  const fields = view.querySelector("form").elements;
  const marker = view.querySelector(".marker");

  const follow = () => {
    const [threshold, lost, caught, x, y] = stops[fields.stop.value];
    const counts = { caught, lost, missed: spam - caught, kept: ham - lost };
    for (const [name, count] of Object.entries(counts)) {
      fields[name].value = count.toLocaleString("en");
    }
    fields.threshold.value = fields.stop.ariaValueText = threshold.toFixed(3);
    fields.recall.value = `${((100 * caught) / spam).toFixed(1)}%`;
    fields.loss.value = `${((100 * lost) / ham).toFixed(2)}%`;
    marker.setAttribute("cx", `${x}%`);
    marker.setAttribute("cy", `${y}%`);
    marker.setAttribute("r", 6);
  };
  fields.stop.addEventListener("input", follow);
  follow();
}
