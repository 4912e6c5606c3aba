const { views, steps, palette } = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const short = (value) => Number(value.toPrecision(4)).toString();

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", ""));
  const compare = (a, b) =>
    (text(a) === "") - (text(b) === "") ||
    sign * (number(a) - number(b) || text(a).localeCompare(text(b)));
  body.append(...[...body.rows].sort(compare));
}

async function unpack([kind, text]) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const Typed = { int16: Int16Array, int32: Int32Array, float32: Float32Array }[kind];
  return new Typed(await new Response(stream).arrayBuffer());
}

/** A cleared canvas that draws in steps across the descriptor's box, with room around it. */
function surface(id, view, margin = 0) {
  const pen = element(id).getContext("2d");
  const { width } = pen.canvas;
  const scale = width / (steps + 2 * margin);
  const edge = margin * scale;
  pen.reset();
  if (view.downwards) pen.setTransform(scale, 0, 0, scale, edge, edge);
  else pen.setTransform(scale, 0, 0, -scale, edge, width - edge);
  pen.fillStyle = "#ececec";
  pen.fillRect(0, 0, steps, steps);
  return pen;
}

function line(pen, points, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
  pen.stroke();
}

function dot(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawScenery(pen, view) {
  for (let i = 0; i < view.scenery.length; i += 2) {
    line(pen, view.scenery.slice(i, i + 2).flat(), "#000", 10);
  }
}

function drawSolution(view, run, row) {
  const of = (array) => {
    const width = array.length / run.fitness.length;
    return array.subarray(row * width, (row + 1) * width);
  };
  const expected = of(run.expected);
  const believed = of(run.believed);
  const cloud = Array.from(of(run.cloud), (offset, i) => offset + expected[i % 2]);
  const beyond = [...cloud, ...believed].map((place) => Math.max(-place, place - steps));
  const margin = Math.max(0, ...beyond) + 40;
  const size = (steps + 2 * margin) / 160;
  const pen = surface("solution", view, margin);
  drawScenery(pen, view);
  line(pen, of(run.sketch), "#1d232a", size * 0.8);
  for (let i = 0; i < cloud.length; i += 2) dot(pen, cloud[i], cloud[i + 1], size, "#2563eb77");
  if (!cloud.length) {
    const radii = view.low.map(
      (low, i) => (Math.sqrt(run.variance[row]) / (view.high[i] - low)) * steps,
    );
    pen.fillStyle = "#2563eb44";
    pen.beginPath();
    pen.ellipse(...expected, ...radii, 0, 0, 2 * Math.PI);
    pen.fill();
  }
  dot(pen, ...believed, size * 1.5, "#dc2626");
  dot(pen, ...expected, size * 1.1, "#16a34a");

  const place = (point) =>
    Array.from(point, (x, i) => short(view.low[i] + (x / steps) * (view.high[i] - view.low[i])));
  element("details").textContent = [
    `Believed: fitness ${short(run.believedFitness[row])} at (${place(believed).join(", ")})`,
    `Expected: fitness ${short(run.fitness[row])} at (${place(expected).join(", ")}), ` +
      `variance ${short(run.variance[row])}`,
    `Genes: ${Array.from(of(run.genes), (gene) => (gene / 10000).toFixed(4)).join(", ")}`,
  ].join("\n");
}

function drawArchive(id, view, run, { centres, rows, values }, colourOf) {
  const pen = surface(id, view);
  const [width, height] = view.cell;
  rows.forEach((row, i) => {
    pen.fillStyle = colourOf(values[row]);
    pen.fillRect(centres[2 * i] - width / 2, centres[2 * i + 1] - height / 2, width, height);
  });
  drawScenery(pen, view);
  const share = ((100 * rows.length) / view.cells).toFixed(1);
  pen.canvas.nextElementSibling.textContent = `The ${id} archive: ${share}% of the cells.`;
  pen.canvas.onclick = ({ offsetX, offsetY }) => {
    const x = (offsetX / pen.canvas.clientWidth) * steps;
    const down = (offsetY / pen.canvas.clientHeight) * steps;
    const y = view.downwards ? down : steps - down;
    const hit = rows.findIndex(
      (_, i) =>
        Math.abs(centres[2 * i] - x) <= width / 2 && Math.abs(centres[2 * i + 1] - y) <= height / 2,
    );
    if (hit >= 0) return drawSolution(view, run, rows[hit]);
    drawScenery(surface("solution", view), view);
    element("details").textContent = "That cell is empty.";
  };
}

async function show(index) {
  const view = views[index];
  const run = {};
  for (const [name, packed] of Object.entries(view.arrays)) run[name] = await unpack(packed);
  if (index !== element("run").selectedIndex) return; // Another was chosen meanwhile.

  const [believed, real] = view.flat
    ? [run.variance, run.variance]
    : [run.believedFitness, run.fitness];
  const sorted = Float32Array.from([...believed, ...real]).sort();
  const [least, most] = [0.02, 0.98].map((q) => sorted[Math.floor(q * sorted.length)] ?? 0);
  const colourOf = (value) => {
    const share = Math.min(Math.max((value - least) / (most - least || 1), 0), 1);
    return palette[Math.round(share * (palette.length - 1))];
  };
  const illusory = { centres: run.illusoryCentres, rows: [...real.keys()], values: believed };
  const corrected = { centres: run.correctedCentres, rows: run.correctedRows, values: real };
  drawArchive("illusory", view, run, illusory, colourOf);
  drawArchive("corrected", view, run, corrected, colourOf);
  drawScenery(surface("solution", view), view);
  element("least").textContent = `${view.flat ? "Descriptor variance" : "Fitness"}: ${short(least)}`;
  element("most").textContent = short(most);
  element("scale").style.background = `linear-gradient(to right, ${palette.join()})`;
  element("details").textContent = "";
  document.body.dataset.shown = index;
}

for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);
if (views.length) {
  element("run").onchange = ({ target }) => show(target.selectedIndex);
  show(element("run").selectedIndex);
}
