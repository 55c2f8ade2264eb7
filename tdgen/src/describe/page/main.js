// The address holds the view and what is chosen in it, as in #registers/EAX, so that it can be shared.

const views = { registers: showRegister, classes: showClass, instructions: showInstructions };

function route() {
  const [, asked = "", encoded = ""] = location.hash.match(/^#(\w+)\/?(.*)$/) ?? [];
  const view = Object.hasOwn(views, asked) ? asked : "registers";
  for (const name of Object.keys(views)) {
    byId(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  byId("details").hidden = view === "instructions";
  // Unlike decodeURIComponent, this takes a stray % as it is.
  views[view](new URLSearchParams(`name=${encoded}`).get("name"));
}

// Typing replaces the address rather than filling the history.
function onTyping(id, view, choose) {
  byId(id).addEventListener("input", ({ target: { value } }) => {
    history.replaceState(null, "", address(view, value.trim() && choose(value)));
    route();
  });
}

document.title = `${target.name} · tdgen`;
document.querySelector("h1").append(target.name, make("small", {}, target.mode));
for (const view of Object.keys(views)) {
  document.querySelector(`nav a[href="#${view}"] small`).textContent = count(target[view].length);
}
onTyping("register-search", "registers", (text) => findByName(target.registers, text)?.name ?? "");
onTyping("class-search", "classes", (text) => findByName(target.classes, text)?.name ?? "");
onTyping("instruction-search", "instructions", (text) => text);
byId("show-inferred").addEventListener("change", () => drawHierarchy());
byId("more-instructions").addEventListener("click", drawMoreInstructions);
addEventListener("hashchange", route);
route();
