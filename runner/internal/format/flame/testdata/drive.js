// Runs a graph's script on as much of a document as it uses. The graph comes as JSON on standard input.
const { Frames, Script } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const element = (more) => ({
  attributes: {}, classes: new Set(), textContent: "", value: "",
  getAttribute(name) { return this.attributes[name]; },
  setAttribute(name, value) { this.attributes[name] = value; },
  get classList() { return { toggle: (name, on) => on ? this.classes.add(name) : this.classes.delete(name) }; },
  ...more,
});
const groups = Frames.map(frame => element({
  attributes: { "data-place": frame.Place }, children: [element({ textContent: frame.Title }), element(), element()],
}));
const byId = { search: element(), found: element(), details: element(), reset: element() };
const document = { getElementById: id => byId[id], querySelectorAll: () => groups };
require("vm").runInNewContext(Script, { document });

const named = name => groups.find(group => group.children[0].textContent.startsWith(name));
const show = () => console.log(groups.filter(group => !group.classes.has("hidden")).map(({ children: [, rect, label], classes }) =>
  [label.textContent, Math.round(rect.attributes.x), Math.round(rect.attributes.width), ...classes].join(" ")).join(" | "));

named("walk").onclick();
show();
for (byId.search.value of ["WALK", "<[u8; 4]>(", "all"]) {
  byId.search.oninput();
  console.log(byId.found.textContent);
}
named("sum").onmouseover();
console.log(byId.details.textContent);
document.onkeydown({ key: "Escape" });
show();
