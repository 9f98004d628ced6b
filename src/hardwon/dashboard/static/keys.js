// The keyboard. A key only ever presses a link or a button that is on the page, named by its `data-key`.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all("[data-row]");
const currentRow = () => document.activeElement.closest("[data-row]");
let going = false; // after `g`
let leaving = false; // a verdict is on its way: a second key must not judge the same row again

function focusRow(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus();
}

function isSeen(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  const covered = document.getElementById("chosen")?.getBoundingClientRect().bottom ?? 0; // that bar stays on top
  return Math.min(bottom, innerHeight) - Math.max(top, covered, 0) >= Math.min(height, 60) - 1;
}

// A key changes nothing that is out of sight. It brings it back into view instead.
function isBroughtBack(control) {
  const whole = control.closest("[data-row]") ?? control.closest(".toolbar");
  if (!whole || isSeen(whole)) return false;
  whole.scrollIntoView({ block: "center" });
  return true;
}

function move(step) {
  const every = rows();
  const at = currentRow() && isSeen(currentRow()) ? every.indexOf(currentRow()) : -1;
  focusRow(at < 0 ? every.find((row) => row.getBoundingClientRect().top >= 0) : every[at + step]);
}

function press(key) {
  const named = all(`[data-key="${CSS.escape(key)}"]`);
  const control = named.find((one) => [null, currentRow()].includes(one.closest("[data-row]")));
  if (control && !isBroughtBack(control)) control.click();
  return Boolean(control);
}

function moveInChart(chart, step) {
  const marks = all("a", chart);
  const next = marks[marks.indexOf(document.activeElement) + step];
  if (!next) return;
  for (const mark of marks) mark.tabIndex = mark === next ? 0 : -1;
  next.focus();
}

function toBox() {
  const box = document.querySelector("main input:is([type=search], :not([type]))");
  if (box) box.focus();
  else document.querySelector("[data-go=f]")?.click();
}

function close(within) {
  const panel = within.closest("details[open]") || document.querySelector("[data-menu][open]");
  if (panel) {
    panel.open = false;
    const row = panel.closest("[data-row]");
    if (row) focusRow(row);
    else panel.querySelector("summary").focus();
  } else within.blur();
}

// Each returns whether it used the key.
function whileTyping({ key, ctrlKey, metaKey, target }) {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
  else if (key === "ArrowDown" && target.type === "search") move(1);
  else return false;
  return true;
}

function onPage({ key, target, repeat }) {
  const chart = target.closest("[data-chart]");
  const menu = target.closest("[data-menu][open]");
  const step = { j: 1, k: -1, ...((currentRow() === target || menu) && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  if (going) {
    going = false;
    document.querySelector(`[data-go="${CSS.escape(key)}"]`)?.click();
  } else if (key === "g") going = true;
  else if (key === "/") toBox();
  else if (step && menu) all("a", menu)[all("a", menu).indexOf(target) + step]?.focus();
  else if (step) move(step);
  else if (chart && (key === "ArrowLeft" || key === "ArrowRight")) moveInChart(chart, key === "ArrowLeft" ? -1 : 1);
  else if (key === "Enter" && target === currentRow()) target.querySelector("[data-open]")?.click();
  else return !repeat && press(key);
  return true;
}

addEventListener("keydown", (event) => {
  if (leaving || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") return close(event.target);
  if (["Enter", " "].includes(event.key) && isBroughtBack(event.target)) return event.preventDefault();
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  const chord = event.metaKey || event.ctrlKey !== event.altKey; // both together are AltGr, which types `[`
  if (typing ? whileTyping(event) : !chord && onPage(event)) event.preventDefault();
});

addEventListener("click", (event) => {
  const { target } = event;
  if (target.closest("[data-help]")) document.getElementById("help").showModal();
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-dismiss]")) target.closest(".notice").remove();
  for (const menu of all("[data-menu][open]")) if (!menu.contains(target)) menu.open = false;
  const panel = target.closest(".editor > summary, [data-menu] > summary")?.parentElement;
  if (panel && !panel.open) {
    event.preventDefault(); // it is opened here and now, so that the very next key is typed into it
    enter(panel);
  }
});

function enter(panel) {
  panel.open = true;
  const field = panel.querySelector("textarea, input:not([type]), a");
  if (!field) return;
  field.focus();
  field.setSelectionRange?.(field.value.length, field.value.length);
}

addEventListener("submit", (event) => (leaving = event.target.method === "post"));
addEventListener("pageshow", () => (leaving = false));

for (const chart of all("[data-chart]")) all("a", chart).forEach((mark, index) => (mark.tabIndex = index ? -1 : 0));

function arrive() {
  const named = location.hash.slice(1);
  const row = named === "end" ? rows().at(-1) : document.getElementById(named)?.closest("[data-row]");
  // The row that was judged may have been the last.
  focusRow(row || (named.startsWith("row-") ? rows().at(-1) : document.querySelector("[data-first]")));
}
addEventListener("hashchange", arrive);
addEventListener("load", arrive);

// A reload must not repeat the notice.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
