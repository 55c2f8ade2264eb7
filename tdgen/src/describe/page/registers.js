// The picture of the register file: a box for each family of overlapping registers, a column for
// each unit and a bar for each register.

const ROW_HEIGHT = 20;
const GLYPH_WIDTH = 6.7;
const bars = new Map();

function families() {
  const parents = [];
  const leader = (column) => {
    while ((parents[column] ??= column) !== column) column = parents[column] = parents[parents[column]];
    return column;
  };
  for (const { columns } of target.registers) {
    for (const column of columns) parents[leader(column)] = leader(columns[0]);
  }
  const all = [...Map.groupBy(target.registers, ({ columns }) => leader(columns[0])).values()];
  return all.sort((a, b) => b.length - a.length);
}

// Packs the bars into rows, narrow ones on top and each width in rows of its own.
function stack(bars) {
  let top = 0;
  const byWidth = Map.groupBy(bars, ({ register, columns }) => columns.length * 1000 + nesting(register));
  for (const [, peers] of [...byWidth].sort(([a], [b]) => a - b)) {
    const ends = [];
    for (const bar of peers.sort((a, b) => a.columns[0] - b.columns[0])) {
      const free = ends.findIndex((end) => end < bar.columns[0]);
      const row = free < 0 ? ends.length : free;
      ends[row] = bar.columns.at(-1);
      bar.row = top + row;
    }
    top += ends.length;
  }
  return top;
}

function nesting(register) {
  return (register.nesting ??= Math.max(0, ...register.parts.map(([, part]) => 1 + nesting(target.registers[part]))));
}

// The first and last column of each unbroken stretch.
function stretches(columns) {
  const found = [];
  for (const column of columns) {
    if (found.at(-1)?.[1] === column - 1) found.at(-1)[1] = column;
    else found.push([column, column]);
  }
  return found;
}

function drawBar({ register, label, columns, row }, unitWidth) {
  const pieces = stretches(columns).map(([first, last]) => ({ x: first * unitWidth + 1, width: (last - first + 1) * unitWidth - 2 }));
  const [y, middle] = [row * ROW_HEIGHT + 1, (row + 0.5) * ROW_HEIGHT];
  const widest = pieces.reduce((a, b) => (b.width > a.width ? b : a));
  const room = Math.floor(widest.width / GLYPH_WIDTH);
  const bar = make(
    "g",
    { class: `register ${register.artificial ? "artificial" : register.reserved ? "reserved" : ""}` },
    make("title", {}, register.name),
    pieces.length > 1 && make("line", { x1: pieces[0].x, x2: pieces.at(-1).x, y1: middle, y2: middle }),
    pieces.map((piece) => make("rect", { ...piece, y, height: ROW_HEIGHT - 2 })),
    make("text", { x: widest.x + widest.width / 2, y: middle }, label.length <= room ? label : `${label.slice(0, room - 1)}…`),
  );
  bar.addEventListener("click", () => (location.hash = address("registers", register.name)));
  bars.set(register, bar);
  return bar;
}

function drawFamily(registers) {
  const used = [...new Set(registers.flatMap(({ columns }) => columns))].sort((a, b) => a - b);
  const position = new Map(used.map((column, at) => [column, at]));
  const labels = new Map(registers.map((register) => [register, shortName(register)]));
  // VGPR0_LO16 stands right above VGPR0, so LO16 says enough.
  for (const { name, parts } of registers) {
    for (const part of parts.map(([, part]) => target.registers[part])) {
      if (part.name.startsWith(`${name}_`)) labels.set(part, part.name.slice(name.length + 1));
    }
  }
  const placed = registers.map((register) => ({
    register,
    label: labels.get(register),
    columns: register.columns.map((column) => position.get(column)),
  }));
  const rows = stack(placed);
  const longest = placed.reduce((most, { label, columns }) => Math.max(most, label.length / columns.length), 3);
  const unitWidth = Math.ceil(Math.min(longest, 24) * GLYPH_WIDTH) + 10;
  const size = { width: used.length * unitWidth, height: rows * ROW_HEIGHT };
  return make("div", { class: "family" }, make("svg", size, placed.map((bar) => drawBar(bar, unitWidth))));
}

function showRegister(name) {
  if (bars.size === 0) byId("picture").replaceChildren(make("div", { style: "display: contents" }, families().map(drawFamily)));
  const position = target.registers.findIndex((register) => register.name === name);
  const chosen = target.registers[position];
  const columns = new Set(chosen?.columns);
  const overlapping = new Set(target.registers.filter((other) => other !== chosen && other.columns.some((column) => columns.has(column))));
  for (const [register, bar] of bars) {
    bar.classList.toggle("chosen", register === chosen);
    bar.classList.toggle("related", overlapping.has(register));
  }
  if (!chosen) return showDetails("Registers", "Choose a register to see its parts, its classes and what it overlaps.");

  bars.get(chosen).scrollIntoView({ block: "nearest", inline: "nearest" });
  const part = ([index, register]) => make("div", {}, `${target.indices[index]}: `, links("registers", [target.registers[register]]));
  const classes = target.classes.filter(({ members }) => members.includes(position));
  const notes = [chosen.reserved && "Reserved.", chosen.constant && "Constant.", chosen.artificial && "Artificial: it only stands for bits without a name."];
  showDetails(chosen.name, notes.filter(Boolean).join(" "), [
    ["In assembly", chosen.asm],
    ["Encoding", String(chosen.encoding)],
    ["Parts", chosen.parts.map(part)],
    [`Overlaps (${count(overlapping.size)})`, links("registers", [...overlapping])],
    ["Classes", links("classes", classes.filter(({ inferred }) => !inferred))],
    ["Inferred classes", links("classes", classes.filter(({ inferred }) => inferred))],
  ]);
}
