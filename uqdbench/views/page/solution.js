// The chosen elite: its numbers, where it lands, and its drawing.

const BELIEVED = { color: "#d55e00", symbol: "x", size: 12, line: { color: "#fff", width: 1 } };
const EXPECTED = {
  color: "#009e73",
  symbol: "circle",
  size: 10,
  line: { color: "#fff", width: 1 },
};
const SAMPLED = { color: "#0072b2", size: 5, opacity: 0.45 };
const MARGIN = { l: 50, r: 14, t: 66, b: 44 };
const LEGEND = {
  orientation: "h",
  x: 0,
  y: 1,
  yanchor: "bottom",
  itemclick: false,
  itemdoubleclick: false,
};

const part = (array, parts, i) =>
  Array.from(array.subarray((i * array.length) / parts, ((i + 1) * array.length) / parts));
const pieces = (values, size) =>
  range(values.length / size).map((i) => values.slice(i * size, (i + 1) * size));
const xy = (points) => ({ x: points.map((point) => point[0]), y: points.map((point) => point[1]) });
const axisName = (axis) => `descriptor ${axis + 1}`;

function eliteOf(run, row) {
  const of = (array) => part(array, run.fitness.length, row);
  const elite = {
    believed: of(run.believed),
    expected: of(run.expected),
    genes: of(run.genes),
    cloud: [],
    sketch: [],
  };
  const slot = run.replayed?.indexOf(row) ?? -1;
  if (slot >= 0) {
    const placed = (share, axis) =>
      elite.expected[axis] + share * (run.bounds[axis][1] - run.bounds[axis][0]);
    elite.cloud = pieces(part(run.cloud, run.replayed.length, slot), run.bounds.length).map(
      (each) => each.map(placed),
    );
    elite.sketch = pieces(part(run.sketch, run.replayed.length, slot), 2);
  }
  return elite;
}

/** The walls, and named places such as a start and a goal. */
function sceneryOf(run) {
  const walls = run.scenery.flatMap(([x1, y1, x2, y2]) => [
    [x1, y1],
    [x2, y2],
    [null, null],
  ]);
  const landmarks = {
    ...xy(run.landmarks.map(([, ...place]) => place)),
    mode: "markers+text",
    text: run.landmarks.map(([name]) => plain(name)),
    textposition: "top center",
    textfont: { weight: "bold", shadow: "auto" },
    marker: {
      symbol: run.landmarks.map((_, i) => (i ? "star" : "square")),
      size: 11,
      color: "#fff",
      line: { color: INK, width: 1.5 },
    },
    cliponaxis: false,
  };
  const traces = [{ ...xy(walls), mode: "lines", line: { color: INK, width: 2 } }, landmarks];
  return traces
    .filter((trace) => trace.x.length)
    .map((trace) => ({ ...trace, hoverinfo: "skip", showlegend: false }));
}

/** Axes over a box, and a height at which a unit is as long on both if `toScale`. */
function framed(target, [across, up], titles, { toScale, downwards }) {
  const ratio = toScale ? (up[1] - up[0]) / (across[1] - across[0]) : 1;
  const width = Math.min(target.clientWidth, 520);
  const axis = (bounds, title) => ({
    range: [...bounds],
    title: titled(title),
    constrain: "domain",
    showgrid: false,
    ticklabeloverflow: "allow",
  });
  return {
    width,
    height:
      Math.round((width - MARGIN.l - MARGIN.r) * Math.min(Math.max(ratio, 0.25), 1.25)) +
      MARGIN.t +
      MARGIN.b,
    margin: { ...MARGIN, autoexpand: false },
    plot_bgcolor: "#eceff2",
    xaxis: axis(across, titles[0]),
    yaxis: {
      ...axis(downwards ? [up[1], up[0]] : up, titles[1]),
      ...(toScale && { scaleanchor: "x" }),
    },
  };
}

/** The box around some points and another box, with a little room. */
function boxAround(points, box) {
  return box.map(([low, high], axis) => {
    for (const point of points)
      [low, high] = [Math.min(low, point[axis]), Math.max(high, point[axis])];
    const room = (high - low || 1) * 0.04;
    return [low - room, high + room];
  });
}

const sameLength = ([across, up]) => Math.abs((across[1] - across[0]) / (up[1] - up[0]) - 1) < 1e-9;
const inWorld = (run) => run.scenery.length > 0 || run.sketch?.length > 0 || sameLength(run.bounds);
const dots = (name, points, marker) => ({
  name,
  ...xy(points),
  mode: "markers",
  marker,
  hovertemplate: `${name}: %{x:.4~g}, %{y:.4~g}<extra></extra>`,
});
const drawing = (elite) => ({
  name: "drawing",
  ...xy(elite.sketch),
  mode: "lines",
  line: { color: "#7b4fc9", width: 2.5 },
  hoverinfo: "skip",
  showlegend: false,
});

function drawInPlane(run, elite, variance) {
  const target = element("solution");
  const traces = sceneryOf(run);
  if (elite) {
    traces.unshift(drawing(elite));
    if (elite.cloud.length) traces.push(dots("samples", elite.cloud, SAMPLED));
    else if (variance > 0) {
      const turns = range(49).map((i) => (i * Math.PI) / 24);
      const ring = turns.map((turn) =>
        [Math.cos, Math.sin].map((f, axis) => elite.expected[axis] + Math.sqrt(variance) * f(turn)),
      );
      traces.push({
        name: "scatter",
        ...xy(ring),
        mode: "none",
        fill: "toself",
        fillcolor: "#0072b233",
        hoverinfo: "skip",
      });
    }
    traces.push(
      dots("believed", [elite.believed], BELIEVED),
      dots("expected", [elite.expected], EXPECTED),
    );
  }
  const box = boxAround(
    elite ? [...elite.cloud, ...elite.sketch, elite.believed, elite.expected] : [],
    run.bounds,
  );
  const layout = framed(target, box, [0, 1].map(axisName), {
    toScale: inWorld(run),
    downwards: run.downwards,
  });
  draw(target, traces, { ...layout, showlegend: true, legend: LEGEND });
}

/** Any number of axes side by side. Where their ranges differ, each is shown as a share of its own. */
function drawProfile(run, elite) {
  const target = element("solution");
  const alike = run.bounds.every((bounds) => String(bounds) === String(run.bounds[0]));
  const scaled = (value, [low, high]) => (alike ? value : (value - low) / (high - low));
  const along = (point) => point.map((value, axis) => [axis + 1, scaled(value, run.bounds[axis])]);
  const traces = [];
  if (elite) {
    if (elite.cloud.length) traces.push(dots("samples", elite.cloud.flatMap(along), SAMPLED));
    traces.push(
      dots("believed", along(elite.believed), BELIEVED),
      dots("expected", along(elite.expected), EXPECTED),
    );
  }
  const points = traces.flatMap((trace) => trace.x.map((x, i) => [x, trace.y[i]]));
  const ofTheRun = pieces(Array.from(run.expected), run.bounds.length).flatMap(along);
  const [, first] = ofTheRun[0] ?? [1, 0];
  const box = boxAround(
    [...ofTheRun, ...points],
    [
      [0.6, run.bounds.length + 0.4],
      [first, first],
    ],
  );
  const layout = framed(target, box, ["descriptor", alike ? "value" : "share of its range"], {});
  Object.assign(layout.xaxis, {
    dtick: Math.ceil(run.bounds.length / 10),
    showgrid: true,
    gridcolor: "#fff",
  });
  draw(target, traces, {
    ...layout,
    height: Math.min(layout.height, 400),
    showlegend: true,
    legend: LEGEND,
  });
}

/** All drawings of a run share their axes, so that they can be compared. */
function drawSketch(run, elite) {
  const places = [
    ...run.scenery.flatMap((wall) => pieces(wall, 2)),
    ...run.landmarks.map(([, ...place]) => place),
  ];
  if (!run.world) {
    const all = [...pieces(Array.from(run.sketch), 2), ...places];
    const box = boxAround(
      all,
      all[0].map((value) => [value, value]),
    );
    const longest = Math.max(...box.map(([low, high]) => high - low));
    const widened = ([low, high]) =>
      [-1, 1].map((sign) => (low + high + sign * Math.max(high - low, longest / 2)) / 2);
    run.world = box.map(widened);
  }
  const traces = sceneryOf(run);
  if (elite?.sketch.length) {
    traces.unshift(drawing(elite));
    traces.push(dots("its end", elite.sketch.slice(-1), { color: "#7b4fc9", size: 9 }));
  }
  const layout = framed(element("sketch"), run.world, ["x", "y"], {
    toScale: true,
    downwards: run.downwards,
  });
  draw(element("sketch"), traces, { ...layout, showlegend: true, legend: LEGEND });
}

function describe(run, row, elite) {
  const place = (point, most = 6) =>
    `(${point
      .slice(0, most)
      .map((x) => short(x, 3))
      .join(", ")}${run.dimensions > most ? ", …" : ""})`;
  const lost = run.survivors.includes(row) ? "" : " Another elite wins that cell.";
  element("details").textContent = [
    `Believed: fitness ${short(run.believedFitness[row])} at ${place(elite.believed)}`,
    `Expected: fitness ${short(run.fitness[row])} at ${place(elite.expected)}, variance ${short(run.variance[row], 3)}.${lost}`,
  ].join("\n");
  const some =
    elite.genes.length < run.geneCount
      ? ` (the first ${elite.genes.length} of ${counted(run.geneCount)})`
      : "";
  element("numbers").textContent = [
    `Genes${some}: ${elite.genes.map((gene) => gene.toFixed(4)).join(", ")}`,
    `Believed descriptor: ${place(elite.believed, run.bounds.length)}`,
    `Expected descriptor: ${place(elite.expected, run.bounds.length)}`,
  ].join("\n");
}

/** Without a row, the panels are empty. */
function showSolution(run, row) {
  const elite = row === null ? null : eliteOf(run, row);
  if (elite) describe(run, row, elite);
  else {
    element("details").textContent = run.fitness.length
      ? "That cell is empty."
      : "This run has no elites.";
    element("numbers").textContent = "";
  }
  element("nearest").hidden = !(elite && run.sketch?.length && !elite.sketch.length);
  if (run.dimensions === 2) drawInPlane(run, elite, run.variance[row]);
  else drawProfile(run, elite);
  if (!element("sketched").hidden) drawSketch(run, elite);
}
