// The data, and the helpers that turn it into elements. Strings only ever become text nodes.
// A row is an instruction or a block's heading, and has four points; ranges are pairs of points.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const SVG_TAGS = new Set(["svg", "g", "rect", "line", "path", "text", "tspan", "title"]);

function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.addEventListener("click", value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const rounded = (number) =>
  number > 0 && number < 0.01 ? "<0.01" : number.toLocaleString("en", { maximumSignificantDigits: 2, notation: "compact" });
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// The row and the frequency of the block that the code before `row` belongs to.
function blockBefore(stage, row) {
  let [low, high] = [0, stage.blocks.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (stage.blocks[middle][0] < row) low = middle;
    else high = middle;
  }
  return stage.blocks[low];
}
