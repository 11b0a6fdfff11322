// Forms show what the page's numbers rest on, and a change of view keeps the reader's place.

// After Back, a browser would show what was last typed, over the numbers of the earlier page.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  for (const form of document.forms) form.reset();
  closeMenus();
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu === except) continue;
    menu.open = false;
    menu.querySelector("form")?.reset();
  }
}
document.addEventListener("click", (event) => closeMenus(event.target.closest("details.menu")));
for (const menu of document.querySelectorAll("details.menu")) {
  const panel = menu.querySelector(".panel");
  menu.addEventListener("toggle", () => {
    panel.classList.remove("leftward");
    panel.classList.toggle("leftward", panel.getBoundingClientRect().right > document.body.clientWidth);
  });
}
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus();
});

// A link or form with data-stay names an anchor. That stands as high in the window as it did.
function rememberPlace(address) {
  const id = new URL(address).hash.slice(1);
  const top = document.getElementById(id)?.getBoundingClientRect().top;
  sessionStorage.setItem("kb-place", JSON.stringify({ id, top }));
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-stay]");
  if (link) rememberPlace(link.href);
});
document.addEventListener("submit", ({ target }) => {
  if (target.matches("[data-stay]")) rememberPlace(target.action);
});
addEventListener("load", () => {
  const place = JSON.parse(sessionStorage.getItem("kb-place"));
  sessionStorage.removeItem("kb-place");
  const anchor = place && location.hash === `#${place.id}` && document.getElementById(place.id);
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - place.top);
});
