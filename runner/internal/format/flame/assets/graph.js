const margin = 10, span = 1180, letterWidth = 7.3, slack = 1e-7;
const [search, found, details, reset] = ["search", "found", "details", "reset"].map(id => document.getElementById(id));

// Callers come before their callees, from left to right.
const boxes = [...document.querySelectorAll("g")].map(group => {
  const [title, rect, label] = group.children;
  const [name, figures] = title.textContent.split("\n");
  const [x, width, depth] = group.getAttribute("data-place").split(" ").map(Number);
  const box = { group, rect, label, name, x, width, depth };
  group.onclick = () => zoom(box);
  group.onmouseover = () => { details.textContent = figures + ": " + name; };
  return box;
});

const holds = (outer, inner) =>
  outer.depth <= inner.depth && outer.x - slack <= inner.x && inner.x + inner.width <= outer.x + outer.width + slack;

function zoom(chosen) {
  for (const box of boxes) {
    const inside = holds(chosen, box), caller = !inside && holds(box, chosen);
    box.group.classList.toggle("hidden", !inside && !caller);
    box.group.classList.toggle("caller", caller);
    const x = margin + (inside ? span * (box.x - chosen.x) / chosen.width : 0);
    const width = inside ? span * box.width / chosen.width : span;
    box.rect.setAttribute("x", x);
    box.rect.setAttribute("width", width);
    box.label.setAttribute("x", x + 3);
    const room = Math.floor((width - 4) / letterWidth), letters = [...box.name];
    box.label.textContent = letters.length <= room ? box.name : room < 3 ? "" : letters.slice(0, room - 1).join("") + "…";
  }
}

// The text is no pattern, since C++ names are full of a pattern's marks.
function find() {
  const text = search.value.toLowerCase();
  let count = 0, share = 0, outer;
  for (const box of boxes) {
    const matches = text !== "" && box.depth > 0 && box.name.toLowerCase().includes(text);
    box.group.classList.toggle("found", matches);
    count += matches;
    if (matches && !(outer && holds(outer, box))) {
      outer = box;
      share += box.width;
    }
  }
  found.textContent = text && `${count} found, ${(100 * share).toFixed(1)}% of the whole width`;
}

search.oninput = find;
reset.onclick = () => { search.value = ""; find(); zoom(boxes[0]); };
document.onkeydown = event => { if (event.key === "Escape") reset.onclick(); };
