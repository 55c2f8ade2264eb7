// The instructions, beside a column for each register and for the values that are in none.
// Only what is in view is drawn, so a function of any length scrolls freely.

const LINE = 17;
const HEAD = 56;
const GAUGE = 58;
const CHARACTER = 7.3;
let layout = null;

// Gives each value that leaves its registers a column, which it shares with those that end before it.
function packAway(values) {
  const ends = [];
  for (const value of values.filter((it) => it.away.length > 0).sort((a, b) => a.away[0][0] - b.away[0][0])) {
    const free = ends.findIndex((end) => end <= value.away[0][0]);
    value.awayColumn = free < 0 ? ends.length : free;
    ends[value.awayColumn] = value.away.at(-1)[1];
  }
  return ends.length;
}

// The lines are the rows, with one more before a row for each piece of code that was added there.
function layOut(stage) {
  const lines = [];
  const lineOfRow = [];
  const before = Map.groupBy(stage.additions, (addition) => addition.row);
  for (let row = 0; row <= stage.rows.length; row++) {
    for (const addition of before.get(row) ?? []) addition.line = lines.push({ row, addition }) - 1;
    lineOfRow.push(lines.length);
    if (row < stage.rows.length) lines.push({ row });
  }
  const columns = stage.columns.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const awayCount = packAway(stage.values);
  const pitch = columns.length > 64 ? 5 : columns.length > 32 ? 10 : 13;
  const awayPitch = Math.min(8, 120 / awayCount);
  const registersX = 8 + GAUGE * stage.curves.length;
  const awayX = registersX + pitch * columns.length + 10;
  const textX = awayX + (awayCount > 0 ? Math.max(awayPitch * awayCount, 70) : 0) + 12;
  layout = {
    stage, lines, lineOfRow, columns, pitch, awayPitch, awayCount, awayX, textX,
    columnX: new Map(columns.map((column, index) => [column.unit, registersX + pitch * index])),
    frequencies: new Map(stage.blocks),
    width: textX + CHARACTER * Math.min(largest(stage.rows.map((text) => text.length)) + 16, 240),
    chosen: null,
    target: null,
  };
  Object.assign(byId("extent").style, { height: `${HEAD + LINE * lines.length}px`, width: `${layout.width}px` });
  byId("listing").scrollTo(0, 0);
}

function drawRanges(y, start, end) {
  const { stage, columnX, pitch, chosen } = layout;
  const isShown = ([from, to]) => from < end && to > start;
  const bar = (x, width, [from, to], attributes, title) => {
    const [top, bottom] = [y(Math.max(from, start)), y(Math.min(to, end))];
    return make("rect", { x, width, y: top, height: Math.max(bottom - top, 2), ...attributes }, make("title", {}, title));
  };
  const bars = stage.columns.flatMap((column) => column.fixed.filter(isShown).map((range) =>
    bar(columnX.get(column.unit), pitch - 2, range, { class: "fixed" }, `the code itself uses ${column.name}`)));
  stage.values.forEach((value, index) => {
    const style = (kind) => ({
      class: value === chosen ? `${kind} chosen` : kind,
      style: `--hue: ${130 + index * 61 % 150}`,
      onclick: () => choose(value),
    });
    for (const stay of value.stays.filter(isShown)) {
      bars.push(stay[3].map((unit) => bar(columnX.get(unit), pitch - 2, stay, style("stay"), `${value.name} in ${stay[2]}`)));
    }
    for (const range of value.away.filter(isShown)) {
      const x = layout.awayX + layout.awayPitch * value.awayColumn;
      bars.push(bar(x, layout.awayPitch * 0.75, range, style("away"), `${value.name} in no register`));
    }
  });
  return bars;
}

function drawText(text, attributes) {
  const piece = (part) => {
    const value = layout.stage.valuesByName.get(part);
    if (!value) return part;
    return make("tspan", { class: value === layout.chosen ? "operand chosen" : "operand", onclick: () => choose(value) }, part);
  };
  const [code, ...memory] = text.split(/(?= :: )/);
  return make("text", attributes, code.split(/(%[\w-]+)/).map(piece), make("tspan", { class: "remark" }, memory));
}

function drawLine({ row, addition }, top, isTouched) {
  const { stage, textX, width, frequencies } = layout;
  const y = top + LINE / 2;
  const band = (kind) => make("rect", { class: kind, y: top, width, height: LINE });
  if (addition) {
    const text = `${addition.kind} ${addition.value}: ${addition.reason}`;
    return [addition === layout.target && band("target"), drawText(text, { class: "note", x: textX + 14, y })];
  }
  if (frequencies.has(row)) {
    const text = `${stage.rows[row]}   runs ${rounded(frequencies.get(row))}×`;
    return [band("block"), make("text", { class: "heading", x: textX, y }, text)];
  }
  const gauges = stage.curves.map((curve, index) => {
    const [pressure, x] = [curve.pressures[row] ?? 0, 8 + GAUGE * index];
    const length = (GAUGE - 8) * Math.min(pressure / curve.limit, 1);
    return [
      make("rect", { class: pressure > curve.limit ? "pressure over" : "pressure", x, y: top, width: length, height: LINE }),
      make("text", { class: "count", x: x + 2, y }, String(pressure)),
    ];
  });
  return [isTouched && band("touched"), ...gauges.flat(), drawText(stage.rows[row], { x: textX + 14, y })];
}

function drawHead() {
  const { stage, columns, columnX, pitch, width } = layout;
  const label = (text, x) => make("text", { class: "label", x, y: HEAD - 10 }, text);
  const name = (column, index) => index % (pitch < 10 ? 2 : 1) === 0 && make("text",
    { class: column.isCalleeSaved ? "label saved" : "label", transform: `translate(${columnX.get(column.unit) + pitch / 2 - 1} ${HEAD - 4}) rotate(-90)` },
    column.name);
  return [
    make("rect", { class: "head", width, height: HEAD }),
    make("line", { class: "rule", x2: width, y1: HEAD, y2: HEAD }),
    stage.curves.map((curve, index) => label(curve.name.slice(0, 8), 8 + GAUGE * index)),
    columns.map(name),
    layout.awayCount > 0 && label("no register", layout.awayX),
    label("The allocator's input. Registers in bold are callee-saved.", layout.textX),
  ];
}

function drawListing() {
  const { scrollTop, clientHeight } = byId("listing");
  const first = Math.floor(scrollTop / LINE);
  const shown = layout.lines.slice(first, first + Math.ceil(clientHeight / LINE) + 1);
  if (shown.length === 0) return;
  const top = (line) => HEAD + LINE * line - scrollTop;
  const y = (point) => top(layout.lineOfRow[Math.min(point >> 2, layout.stage.rows.length)] + (point & 3) / 4);
  const touched = new Set(layout.chosen?.accesses.map(([row]) => row));
  const [firstRow, lastRow] = [shown[0].row, shown.at(-1).row + 1];
  byId("window").replaceChildren(make("svg", { width: layout.width, height: clientHeight },
    shown.map((line, index) => drawLine(line, top(first + index), touched.has(line.row))),
    drawRanges(y, 4 * Math.max(firstRow - 1, 0), 4 * lastRow),
    drawHead()));
  markView(firstRow, lastRow);
}

function showLine(line) {
  byId("listing").scrollTop = LINE * line - (byId("listing").clientHeight - HEAD) / 2;
  drawListing();
}

const showRow = (row) => showLine(layout.lineOfRow[row]);
