// The data, and the helpers that turn it into elements. Strings only ever become text nodes.

const byId = (id) => document.getElementById(id);
const target = JSON.parse(byId("data").textContent);
const SVG_TAGS = new Set(["svg", "g", "rect", "line", "text", "title"]);
const MAX_LINKS = 300;

function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const address = (view, name) => `#${view}/${encodeURIComponent(name)}`;
const count = (number) => number.toLocaleString("en");

// Shortens a tuple's name to its ends: VGPR0_VGPR1_VGPR2 is VGPR0…VGPR2.
function shortName(register) {
  const parts = register.parts.map(([, part]) => target.registers[part].name);
  return parts.length > 2 && register.name === parts.join("_") ? `${parts[0]}…${parts.at(-1)}` : register.name;
}

function links(view, entities) {
  const label = view === "registers" ? shortName : (entity) => entity.name;
  const link = (entity) => [make("a", { href: address(view, entity.name), title: entity.name }, label(entity)), " "];
  const more = entities.length > MAX_LINKS ? [`and ${count(entities.length - MAX_LINKS)} more`] : [];
  return entities.slice(0, MAX_LINKS).flatMap(link).concat(more);
}

// Fills the side panel. Facts are pairs of a label and text or nodes; empty ones are left out.
function showDetails(title, note, facts = []) {
  const rows = facts.filter(([, value]) => value.length > 0);
  const list = rows.flatMap(([label, value]) => [make("dt", {}, label), make("dd", {}, value)]);
  byId("details").replaceChildren(make("h2", {}, title), make("p", {}, note), make("dl", {}, list));
}

// The entity with this name in any case, or else the first whose name starts with it or holds it.
function findByName(entities, text) {
  const wanted = text.trim().toLowerCase();
  const by = (test) => entities.find((entity) => test(entity.name.toLowerCase()));
  return by((name) => name === wanted) ?? by((name) => name.startsWith(wanted)) ?? by((name) => name.includes(wanted));
}
