// Follows the link "Work it out" in the background. If that fails, the link stays.
const waiting = document.getElementById("estimate");
const response = await fetch(waiting.querySelector("a").href);
const page = new DOMParser().parseFromString(await response.text(), "text/html");
waiting.replaceWith(page.getElementById("estimate") ?? waiting);
