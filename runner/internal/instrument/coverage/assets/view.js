// Sorts the index's rows within their folders, and folds folders away.
for (const group of document.querySelectorAll(".index tbody")) {
  const [heading, ...rows] = group.rows;
  const top = { below: [] }, above = [top];
  for (const row of rows) {
    const depth = Number(row.dataset.depth), fold = row.querySelector("button");
    const node = { row, fold, below: [], keys: [...row.querySelectorAll("[data-key]")].map(cell => cell.dataset.key) };
    above[depth].below.push(node);
    above[depth + 1] = node;
    fold?.addEventListener("click", () => {
      fold.setAttribute("aria-expanded", !isOpen(node));
      show(top, true);
    });
  }

  const isOpen = node => node.fold?.getAttribute("aria-expanded") !== "false";
  const show = (node, visible) => node.below.forEach(child => {
    child.row.hidden = !visible;
    show(child, visible && isOpen(child));
  });
  const sort = (node, order) => node.below.sort(order).forEach(child => {
    group.append(child.row);
    sort(child, order);
  });

  [...heading.cells].forEach((cell, column) => cell.addEventListener("click", () => {
    // The first click puts the worst first.
    const before = cell.getAttribute("aria-sort");
    const rising = before ? before === "descending" : cell.textContent !== "Missed";
    for (const other of heading.cells) other.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", rising ? "ascending" : "descending");
    sort(top, (one, other) => {
      const a = one.keys[column], b = other.keys[column];
      return (a === "") - (b === "") || (rising ? 1 : -1) * (column ? a - b : a.localeCompare(b, "en", { numeric: true }));
    });
  }));
}
