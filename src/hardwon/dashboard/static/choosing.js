// Choosing several rows. Each row's box belongs to the form `#chosen`, wherever it stands.
const bar = document.getElementById("chosen");
const every = bar?.querySelector("[data-every]");
const boxes = [...document.querySelectorAll("input[form=chosen]")];

function count() {
  const chosen = boxes.filter((box) => box.checked).length;
  every.checked = chosen === boxes.length;
  every.indeterminate = chosen > 0 && !every.checked;
  bar.querySelector("label span").textContent = chosen ? `${chosen} chosen` : "Choose all on this page";
  for (const button of bar.querySelectorAll("button")) button.hidden = !chosen;
}

if (bar) {
  every.addEventListener("change", () => boxes.forEach((box) => (box.checked = every.checked)));
  addEventListener("change", count);
  addEventListener("pageshow", count);
}
