// The list of functions, the table of added code, and the choice of a function and a value.

const MAX_TABLE_ROWS = 1000;

for (const [index, stage] of report.stages.entries()) {
  stage.index = index;
  stage.additions = stage.additions.map(([row, value, kind, reason]) => {
    const [blockRow, runs] = blockBefore(stage, row);
    return { row, value, kind, reason, blockRow, runs, isSpillCode: /spill|reload/.test(kind) };
  });
  stage.spillCode = stage.additions.filter((addition) => addition.isSpillCode);
  stage.runs = stage.spillCode.reduce((sum, addition) => sum + addition.runs, 0);
}
const dearestFirst = report.stages.toSorted((a, b) => b.runs - a.runs);
const namesakes = Map.groupBy(report.stages, (stage) => stage.name);

// A function that several allocators work on, one register file each, is listed once for each.
function nameOf(stage) {
  const all = namesakes.get(stage.name);
  return all.length > 1 ? `${stage.name} (${all.indexOf(stage) + 1} of ${all.length})` : stage.name;
}

function table(body, items, cells, attributes) {
  const rows = items.slice(0, MAX_TABLE_ROWS).map((item) => make("tr", attributes(item), cells(item).map((cell) => make("td", {}, cell))));
  const rest = items.length - rows.length;
  byId(body).replaceChildren(...rows, ...(rest > 0 ? [make("tr", {}, make("td", { colspan: 3 }, `and ${rest} more`))] : []));
}

function listFunctions() {
  const wanted = byId("search").value.trim().toLowerCase();
  table("functions", dearestFirst.filter((stage) => stage.name.toLowerCase().includes(wanted)),
    (stage) => [make("a", { href: `#${stage.index}`, title: nameOf(stage) }, nameOf(stage)), String(stage.spillCode.length), rounded(stage.runs)],
    (stage) => ({ onclick: () => { location.hash = stage.index; }, ...(stage === layout?.stage && { "aria-current": "true" }) }));
}

function listAdditions() {
  const { stage, chosen } = layout;
  const additions = stage.additions.filter((addition) => !chosen || addition.value === chosen.name);
  const goThere = (addition) => {
    layout.target = addition;
    layout.chosen = stage.valuesByName.get(addition.value);
    describeChoice();
    showLine(addition.line);
  };
  table("additions", additions.toSorted((a, b) => b.runs - a.runs),
    (it) => [rounded(it.runs), it.kind, it.value, stage.rows[it.blockRow].split(" ")[0], it.reason],
    (addition) => ({ onclick: () => goThere(addition) }));
}

function describeChoice() {
  const value = layout.chosen;
  if (!value) return byId("value").replaceChildren("Click a range or an operand to follow its value, and again to let go.");
  const registers = [...new Set(value.stays.map((stay) => stay[2]))];
  const writes = value.accesses.filter(([, isWrite]) => isWrite).length;
  const homes = registers.concat(value.away.length > 0 ? ["no register"] : []).join(", ");
  byId("value").replaceChildren(make("b", {}, value.name),
    ` is a ${value.class} with ${counted(writes, "write")} and ${counted(value.accesses.length - writes, "read")}, kept in ${homes}.`);
}

function choose(value) {
  layout.chosen = value === layout.chosen ? null : value;
  describeChoice();
  listAdditions();
  drawListing();
}

function showFunction() {
  const stage = report.stages[location.hash.slice(1)] ?? dearestFirst[0];
  if (!stage?.rows) return document.querySelector("h2").replaceChildren("No register allocator ran.");
  stage.valuesByName ??= new Map(stage.values.map((value) => [value.name, value]));
  const kinds = [...Map.groupBy(stage.additions, (addition) => addition.kind)].map(([kind, all]) => counted(all.length, kind));
  const sizes = [counted(stage.rows.length - stage.blocks.length, "instruction"), counted(stage.values.length, "value")];
  document.querySelector("h2").replaceChildren(nameOf(stage));
  byId("summary").replaceChildren([stage.allocator, ...sizes, ...(kinds.length > 0 ? kinds.sort() : ["no spill code"])].join(" · "));
  layOut(stage);
  drawOverview(stage);
  listFunctions();
  choose(null);
}

document.title = `${report.title} · register allocation`;
document.querySelector("h1").replaceChildren(report.title);
byId("search").addEventListener("input", listFunctions);
byId("listing").addEventListener("scroll", drawListing);
new ResizeObserver(() => layout && drawListing()).observe(byId("listing"));
addEventListener("hashchange", showFunction);
showFunction();
