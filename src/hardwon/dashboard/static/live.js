// A form with `data-live` asks the server for its answer as you type. The server does the escaping.
const PAUSE = 120; // ms

for (const form of document.querySelectorAll("form[data-live]")) {
  const target = form.querySelector("[data-answer]") ?? document.getElementById(form.dataset.into);
  const changes = form.method === "post"; // its answer is then a preview, and it is sent as usual
  let timer, asking;

  const complain = (words) => {
    target.replaceChildren(Object.assign(document.createElement("p"), { className: "banner", textContent: words }));
  };

  const ask = async () => {
    clearTimeout(timer);
    asking?.abort();
    asking = new AbortController();
    const address = new URL(form.dataset.live, location);
    for (const [name, value] of new FormData(form)) address.searchParams.set(name, value);
    if (!changes) history.replaceState(null, "", address.search);
    try {
      const answer = await fetch(address, { signal: asking.signal });
      const html = await answer.text();
      if (answer.ok) target.innerHTML = html;
      else complain(new DOMParser().parseFromString(html, "text/html").querySelector("h1 + p")?.textContent ?? html);
      target.ariaBusy = false;
    } catch (error) {
      if (error.name !== "AbortError") complain("The dashboard has stopped. Start it again with: hardwon dashboard");
    }
  };

  form.addEventListener("input", () => {
    clearTimeout(timer);
    target.ariaBusy = true;
    timer = setTimeout(ask, changes ? 3 * PAUSE : PAUSE);
  });
  form.closest("details")?.addEventListener("toggle", ({ target }) => target.open && ask());
  form.addEventListener("submit", (event) => {
    if (changes) return;
    event.preventDefault();
    ask();
  });
}

// Another project gets what has been typed since the page was made.
addEventListener("click", ({ target }) => {
  const link = target.closest("[data-keeps] a");
  const form = document.querySelector("form[data-into], form[data-filters]");
  if (!link || !form) return;
  const address = new URL(link.href);
  for (const [name, value] of new FormData(form)) if (name !== "project" && name !== "in") address.searchParams.set(name, value);
  link.href = address;
});

addEventListener("change", ({ target }) => target.matches("[data-filters] select") && target.form.requestSubmit());
