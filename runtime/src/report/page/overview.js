// The pressure curves of a whole function, with its spill code and the part that the listing shows.

const CURVE_HEIGHT = 44;
const MAX_STEPS = 2000;

function drawCurve(stage, curve) {
  const [rows, peak] = [stage.rows.length, largest(curve.pressures)];
  const y = (pressure) => CURVE_HEIGHT - (CURVE_HEIGHT - 2) * pressure / Math.max(peak, curve.limit, 1);
  const step = Math.ceil(rows / MAX_STEPS);
  let outline = `M0 ${CURVE_HEIGHT}`;
  for (let row = 0; row < rows; row += step) outline += `V${y(largest(curve.pressures.slice(row, row + step)))}h${step}`;
  const ticks = stage.additions.filter((it) => it.isSpillCode).map((it) => `M${it.row} ${CURVE_HEIGHT}v-6`);
  const goThere = (event) => showRow(Math.floor(rows * event.offsetX / event.currentTarget.clientWidth));
  return [
    make("small", {}, `${curve.name}: up to ${peak} live in ${curve.limit} registers`),
    make("svg", { viewBox: `0 0 ${rows} ${CURVE_HEIGHT}`, height: CURVE_HEIGHT, preserveAspectRatio: "none", onclick: goThere },
      make("path", { class: "curve", d: `${outline}V${CURVE_HEIGHT}Z` }),
      make("line", { class: "limit", x2: rows, y1: y(curve.limit), y2: y(curve.limit) }),
      make("path", { class: "ticks", d: ticks.join("") }),
      make("rect", { class: "view", height: CURVE_HEIGHT })),
  ];
}

function drawOverview(stage) {
  byId("overview").replaceChildren(...stage.curves.flatMap((curve) => drawCurve(stage, curve)));
}

function markView(first, last) {
  for (const view of document.querySelectorAll(".view")) {
    view.setAttribute("x", first);
    view.setAttribute("width", last - first);
  }
}
