// The curves of one task: a few in colour, and the others in grey or hidden.

const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#1b2430", "#56b4e9", "#7b4fc9"];
const DASHES = ["solid", "9px,4px", "2px,3px", "10px,3px,2px,3px", "18px,4px", "5px,7px"];
const GREY = "#c9cfd6";
const PICKED_AT_FIRST = 5;

/** A board's choices, which outlast a change of task or budget. */
class Picks {
  /** For each picked algorithm the number of its look, which it keeps while it is picked. */
  looks = new Map();
  byHand = false;
  others = true;
  score = null;
  logarithmic = null;
  bands = null;

  set(names) {
    for (const name of this.looks.keys()) if (!names.includes(name)) this.looks.delete(name);
    for (const name of names.filter((each) => !this.looks.has(each))) {
      const taken = new Set(this.looks.values());
      this.looks.set(name, range(taken.size + 1).find((look) => !taken.has(look)));
    }
  }

  toggle(name) {
    const others = [...this.looks.keys()].filter((each) => each !== name);
    this.byHand = true;
    this.set(this.looks.has(name) ? others : [...others, name]);
  }

  look(name) {
    const look = this.looks.get(name);
    if (look === undefined) return { color: GREY, dash: "solid" };
    const round = Math.floor(look / COLOURS.length);
    return { color: COLOURS[look % COLOURS.length], dash: DASHES[round % DASHES.length] };
  }
}

function bestOf(curves, yours) {
  const own = curves.filter((curve) => yours.includes(curve.algorithm)).slice(0, 3);
  const usual = curves.filter((curve) => !curve.tuned && !own.includes(curve));
  const best = [...own, ...usual.slice(0, PICKED_AT_FIRST)];
  return (best.length ? best : curves.slice(0, PICKED_AT_FIRST)).map((curve) => curve.algorithm);
}

function hoverText(curve, score, i) {
  const spread = `${short(curve.low[i])} to ${short(curve.high[i])}`;
  return [
    `<b>${plain(curve.algorithm)}</b>`,
    `${plain(score.name)} ${short(curve.middle[i])} after ${counted(curve.evaluations[i])} evaluations`,
    `${score.steps ? "95% interval" : "quartiles"} ${spread}, of ${plural(curve.seeds, "seed")}`,
  ].join("<br>");
}

/** Marks such as 10k and 30k. Plotly's own put bare digits between the powers of ten. */
function logarithmic(values, tickformat) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [least, most] = [Math.min, Math.max].map((pick) => logs.reduce((a, b) => pick(a, b)));
  const span = most - least;
  if (span < 1) return { type: "log", tickformat };
  const steps = span > 3.5 ? [1] : span > 1.6 ? [1, 3] : [1, 2, 5];
  const powers = range(Math.ceil(span) + 2).map((i) => Math.floor(least) + i);
  const tickvals = powers.flatMap((power) => steps.map((step) => Number(`${step}e${power}`)));
  return { type: "log", tickformat, tickvals };
}

/** Lines against evaluations, with the picked ones in front. */
function lineChart(curves, score, { picks, yours }, scoreAxis) {
  const picked = (curve) => picks.looks.has(curve.algorithm);
  const shape = score.steps ? "hv" : "linear";
  const band = (curve) =>
    [curve.low, curve.high].map((y, upper) => ({
      x: curve.evaluations,
      y,
      mode: "lines",
      line: { width: 0, shape },
      fill: upper ? "tonexty" : "none",
      fillcolor: `${picks.look(curve.algorithm).color}1f`,
      hoverinfo: "skip",
    }));
  const line = (curve) => ({
    meta: { algorithm: curve.algorithm },
    x: curve.evaluations,
    y: curve.middle,
    mode: curve.middle.length === 1 || (picked(curve) && !score.steps) ? "lines+markers" : "lines",
    marker: { size: curve.middle.length === 1 ? 9 : 4 },
    line: {
      ...picks.look(curve.algorithm),
      shape,
      width: yours.includes(curve.algorithm) ? 4 : picked(curve) ? 2 : 1,
    },
    hoverinfo: "text",
    hovertext: curve.middle.map((_, i) => hoverText(curve, score, i)),
  });
  const front = curves.filter(picked).reverse();
  const traces = [
    ...curves.filter((curve) => !picked(curve)).map(line),
    ...(element("bands").checked ? front.flatMap(band) : []),
    ...front.map(line),
  ];
  const spent = score.curves.flatMap((curve) => curve.evaluations);
  const layout = {
    height: Math.min(460, element("chart").clientWidth),
    xaxis: { title: titled("evaluations"), ...logarithmic(spent, "~s") },
    yaxis: scoreAxis,
  };
  return [traces, layout];
}

/** Runs that were scored only at their end have no curve: a row for each algorithm instead. */
function dotChart(curves, score, { picks, yours }, scoreAxis) {
  const traces = curves.map((curve, row) => {
    const { color } = picks.look(curve.algorithm);
    const [middle] = curve.middle;
    const spread = { array: [curve.high[0] - middle], arrayminus: [middle - curve.low[0]] };
    return {
      meta: { algorithm: curve.algorithm },
      x: [middle],
      y: [row],
      mode: "markers",
      marker: { color, size: yours.includes(curve.algorithm) ? 14 : 9 },
      error_x: { ...spread, color, visible: element("bands").checked },
      hoverinfo: "text",
      hovertext: hoverText(curve, score, 0),
    };
  });
  const width = element("chart").clientWidth < 500 ? 20 : 40;
  const ticktext = curves.map((curve) => plain(curve.algorithm, width));
  const layout = {
    height: 90 + 36 * Math.max(curves.length, 3),
    xaxis: scoreAxis,
    yaxis: { tickvals: range(curves.length), ticktext, range: [curves.length - 0.5, -0.5], automargin: true },
  };
  return [traces, layout];
}

/** Fades all lines but this algorithm's, without drawing again. */
function stress(name) {
  for (const trace of element("chart").querySelectorAll(".scatterlayer .trace")) {
    const stressed = trace.__data__[0].trace.meta?.algorithm === name;
    trace.style.opacity = name === null || stressed ? 1 : 0.2;
  }
}

function listLines(score, view) {
  const labels = score.curves.map(({ algorithm }) => {
    const mine = view.yours.includes(algorithm);
    const box = make("input", { type: "checkbox", autocomplete: "off", value: algorithm });
    box.onchange = () => (view.picks.toggle(algorithm), drawCurves(score, view));
    const name = make("span", {}, algorithm, ...(mine ? [" ", yoursTag()] : []));
    const label = make("label", { className: mine ? "mine" : "" }, box, name);
    box.insertAdjacentHTML("afterend", '<svg width="28" height="8"><path d="M0 4h28" stroke-width="3"/></svg>');
    label.onmouseenter = () => stress(algorithm);
    label.onmouseleave = () => stress(null);
    return label;
  });
  element("lines").replaceChildren(...labels);
}

function drawCurves(score, view) {
  const { picks } = view;
  for (const box of element("lines").querySelectorAll("input")) {
    const { color, dash } = picks.look(box.value);
    box.checked = picks.looks.has(box.value);
    Object.assign(box.nextSibling.style, { stroke: color, strokeDasharray: dash === "solid" ? "" : dash });
  }
  const values = score.curves.flatMap((curve) => curve.middle);
  const positive = score.curves.every((curve) => curve.low.every((value) => value > 0));
  const wide = score.better === "lower" && values.some((value) => value < 0.02);
  element("others").checked = picks.others;
  element("bands").checked = picks.bands ?? !score.steps; // A share's are wide, and hide the lines.
  element("logarithmic").disabled = !positive;
  element("logarithmic").checked = positive && (picks.logarithmic ?? wide);
  const name = score.steps ? `share ${score.name}` : score.name;
  const scoreAxis = {
    title: titled(plain(score.better ? `${name} (${score.better} is better)` : name)),
    automargin: true,
    ...(score.steps && { range: [-0.02, 1.02], tickformat: ".0%" }),
    ...(element("logarithmic").checked && logarithmic(values, "~g")),
  };
  const shown = score.curves.filter((curve) => element("others").checked || picks.looks.has(curve.algorithm));
  const [traces, layout] = (onlyEnds(score) ? dotChart : lineChart)(shown, score, view, scoreAxis);
  const toggle = ({ points: [point] }) => {
    picks.toggle(point.data.meta.algorithm);
    drawCurves(score, view);
  };
  element("chart").ariaLabel = `A chart of ${name}. The ranking gives the values at the end.`;
  const margin = { l: 56, r: 12, t: 24, b: 44 };
  // On a touch screen, a tap is the only way to read a point.
  draw(element("chart"), traces, { ...layout, margin, hoverdistance: 40 }, TOUCH ? {} : { plotly_click: toggle });
}

const onlyEnds = (score) => score.curves.every((curve) => curve.middle.length === 1);

function curvesNote(score, scores) {
  const what = score.steps
    ? "Each line is the share of the seeds that have reached the goal so far, and its spread a 95% interval."
    : onlyEnds(score)
      ? "These runs were scored only at their end. Each dot is the median over the seeds, between the quartiles."
      : "Each line is the median over the seeds, and its band lies between the quartiles.";
  const ranks = scores.some((each) => each.ranks) ? "another score" : "a figure that has no curve";
  return [
    what,
    score.steps ? "" : `${score.name[0].toUpperCase()}${score.name.slice(1)}: ${score.meaning[0].toLowerCase()}${score.meaning.slice(1)}`,
    score.ranks ? "" : `The table ranks by ${ranks}.`,
    TOUCH ? "Tap a point for its numbers." : "Hover for the numbers, click to pick or drop, drag to zoom.",
  ].join(" ");
}

/** `view` has the board's `picks`, and the names that are `yours`. */
function showCurves(scores, view) {
  const { picks } = view;
  const score = scores.find((each) => each.name === picks.score) ?? scores[0];
  const names = score.curves.map((curve) => curve.algorithm);
  if (!picks.byHand) picks.set(bestOf(score.curves, view.yours));
  list(element("score"), scores.map((each) => each.name), scores.indexOf(score), (i) => {
    Object.assign(picks, { score: scores[i].name, logarithmic: null });
    showCurves(scores, view);
  });
  element("curves-note").textContent = curvesNote(score, scores);
  for (const button of document.querySelectorAll("[data-pick]")) {
    button.onclick = () => {
      picks.byHand = button.dataset.pick !== "best";
      picks.set({ best: bestOf(score.curves, view.yours), all: names, none: [] }[button.dataset.pick]);
      drawCurves(score, view);
    };
  }
  for (const option of ["bands", "others", "logarithmic"]) {
    element(option).onchange = ({ target }) => {
      picks[option] = target.checked;
      drawCurves(score, view);
    };
  }
  listLines(score, view);
  drawCurves(score, view);
}
