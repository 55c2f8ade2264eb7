// The instruction table, which draws only the first matches of a search.

const PAGE_ROWS = 200;
const instructions = target.instructions.map(([name, signature, flags, defs, uses, asm]) => {
  const implicit = (label, registers) => (registers.length ? `${label} ${registers.map((at) => target.registers[at].name).join(" ")}` : "");
  const [outs, ins] = target.signatures[signature];
  return { name, outs, ins, defs: implicit("defs", defs), uses: implicit("uses", uses), flags: target.flags[flags], asm };
});
let searchTexts;
let matches = [];

// Those that hold every word. A match in the name ranks first, and the whole name before that.
function searchInstructions(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return instructions;
  searchTexts ??= instructions.map((instruction) => Object.values(instruction).join(" ").toLowerCase());
  const found = instructions.filter((_, at) => words.every((word) => searchTexts[at].includes(word)));
  const rank = (name) => (name === words[0] ? 0 : name.startsWith(words[0]) ? 1 : name.includes(words[0]) ? 2 : 3);
  const ranked = Map.groupBy(found, ({ name }) => rank(name.toLowerCase()));
  return [0, 1, 2, 3].flatMap((at) => ranked.get(at) ?? []);
}

function drawMoreInstructions() {
  const body = byId("instruction-rows");
  for (const { name, outs, ins, defs, uses, flags, asm } of matches.slice(body.rows.length, body.rows.length + PAGE_ROWS)) {
    const cells = [[make("b", {}, name), make("small", {}, asm)], outs, ins, [make("div", {}, defs), make("div", {}, uses)], flags];
    body.append(make("tr", {}, cells.map((cell) => make("td", {}, cell))));
  }
  byId("more-instructions").hidden = body.rows.length === matches.length;
  byId("instruction-count").textContent = `${count(matches.length)} of ${count(instructions.length)} match`;
}

function showInstructions(query) {
  if (byId("instruction-search").value !== query) byId("instruction-search").value = query;
  matches = searchInstructions(query);
  byId("instruction-rows").replaceChildren();
  drawMoreInstructions();
}
