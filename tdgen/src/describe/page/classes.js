// The class hierarchy. It is not a tree, so the picture keeps one super-class of each class and the
// side panel lists the others.

const SHARE_WIDTH = 120;

function drawHierarchy(chosen) {
  const isShown = (entry) => !entry.inferred || byId("show-inferred").checked;
  // A super-class comes before its sub-classes, so the nearest shown one has the greatest position.
  const nearestShown = [];
  const children = new Map();
  target.classes.forEach((entry, position) => {
    const parent = Math.max(-1, ...entry.within.map((other) => nearestShown[other]));
    nearestShown[position] = isShown(entry) ? position : parent;
    if (isShown(entry)) (children.get(parent) ?? children.set(parent, []).get(parent)).push(position);
  });
  const most = target.classes.reduce((most, { members }) => Math.max(most, members.length), 1);
  const line = (entry) =>
    make(
      "div",
      { class: ["class", entry.inferred && "inferred", entry === chosen && "chosen"].filter(Boolean).join(" ") },
      make("a", { href: address("classes", entry.name) }, entry.name),
      make("span", { class: "share", style: `width: ${2 + (SHARE_WIDTH * entry.members.length) / most}px` }),
      make("small", {}, `${count(entry.members.length)} × ${entry.bits} bits${entry.allocatable ? "" : ", not allocatable"}`),
    );
  const branch = (parent) =>
    children.has(parent) && make("ul", {}, children.get(parent).map((child) => make("li", {}, line(target.classes[child]), branch(child))));
  byId("hierarchy").replaceChildren(branch(-1) || "There are no classes.");
}

function showClass(name) {
  const position = target.classes.findIndex((entry) => entry.name === name);
  const chosen = target.classes[position];
  if (chosen?.inferred) byId("show-inferred").checked = true;
  drawHierarchy(chosen);
  if (!chosen) return showDetails("Classes", "Choose a class to see its members in allocation order, and its neighbours.");

  byId("hierarchy").querySelector(".chosen").scrollIntoView({ block: "nearest" });
  showDetails(chosen.name, chosen.inferred ? "Inferred from other classes." : chosen.doc, [
    ["Size", `${chosen.bits} bits`],
    ["Spill slot", `${chosen.spill[0]} bits, aligned to ${chosen.spill[1]}`],
    ["Directly within", links("classes", chosen.within.map((other) => target.classes[other]))],
    ["Directly holds", links("classes", target.classes.filter(({ within }) => within.includes(position)))],
    [`Members (${count(chosen.members.length)})`, links("registers", chosen.members.map((member) => target.registers[member]))],
  ]);
}
