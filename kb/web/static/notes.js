// Folds the notes on a table's columns, which would push its rows off the first screen.
addEventListener("DOMContentLoaded", () => {
  const notes = document.querySelector("dl.column-descriptions");
  if (!notes) return;
  const fold = document.createElement("details");
  const summary = document.createElement("summary");
  summary.textContent = "What the columns mean";
  notes.replaceWith(fold);
  fold.append(summary, notes);
});
