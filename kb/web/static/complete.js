// Completion for event fields. A <datalist> would not do: it hides "give up" from "gave u".
const source = document.currentScript.dataset.source;

function complete(input) {
  const list = document.createElement("ul");
  list.id = `${input.id}-options`;
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "Events");
  input.after(list);
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  let active = -1;
  let asking;

  function activate(place) {
    active = place;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function show(texts) {
    list.replaceChildren(...texts.map((text, at) => {
      const option = document.createElement("li");
      option.id = `${list.id}-${at}`;
      option.setAttribute("role", "option");
      option.textContent = text;
      return option;
    }));
    list.hidden = !texts.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function close() {
    asking?.abort();
    show([]);
  }

  function choose(option) {
    input.value = option.textContent;
    close();
    const empty = input.form.querySelector("input:invalid");
    empty ? empty.focus() : input.form.requestSubmit();
  }

  input.addEventListener("input", async () => {
    asking?.abort();
    activate(-1);
    const { signal } = (asking = new AbortController());
    try {
      const response = await fetch(`${source}?${new URLSearchParams({ text: input.value })}`, { signal });
      show(await response.json());
    } catch {
      if (!signal.aborted) show([]); // the form works without completion
    }
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !list.hidden) {
      const stops = list.children.length + 1; // the field itself is one
      activate(((active + 1 + step + stops) % stops) - 1);
      event.preventDefault();
    } else if (event.key === "Enter" && active >= 0) {
      choose(list.children[active]);
      event.preventDefault();
    } else if (event.key === "Escape") {
      close();
    }
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  list.addEventListener("click", (event) => event.target !== list && choose(event.target));
  close();
}

document.querySelectorAll(".complete input").forEach(complete);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    document.getElementById("search")?.focus();
    event.preventDefault();
  }
});
