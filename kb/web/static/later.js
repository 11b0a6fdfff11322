// A link with data-later leads to the same page with its slow parts. This follows the link in the
// background, and puts in the parts that data-later selects. If that fails, the link stays.
for (const link of document.querySelectorAll("a[data-later]")) {
  const label = link.textContent;
  link.textContent = "Working…";
  try {
    const response = await fetch(link.href);
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of page.querySelectorAll(link.dataset.later)) {
      document.getElementById(part.id)?.replaceWith(part);
    }
  } catch {
    link.textContent = label;
  }
}
