// The curves of one task: a few in colour, and the others in grey or hidden.

const COLOURS = [
  "#d55e00",
  "#0072b2",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#1b2430",
  "#56b4e9",
  "#7b4fc9",
];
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
      this.looks.set(
        name,
        range(taken.size + 1).find((look) => !taken.has(look)),
      );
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
    box.insertAdjacentHTML(
      "afterend",
      '<svg width="28" height="8"><path d="M0 4h28" stroke-width="3"/></svg>',
    );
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
    Object.assign(box.nextSibling.style, {
      stroke: color,
      strokeDasharray: dash === "solid" ? "" : dash,
    });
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
  const shown = score.curves.filter(
    (curve) => element("others").checked || picks.looks.has(curve.algorithm),
  );
  const [traces, layout] = (onlyEnds(score) ? dotChart : lineChart)(shown, score, view, scoreAxis);
  const toggle = ({ points: [point] }) => {
    picks.toggle(point.data.meta.algorithm);
    drawCurves(score, view);
  };
  element("chart").ariaLabel = `A chart of ${name}. The ranking gives the values at the end.`;
  const margin = { l: 56, r: 12, t: 24, b: 44 };
  // A zoom lasts while this stays the same.
  const uirevision = [location.hash, score.name, element("logarithmic").checked].join();
  // On a touch screen, a tap is the only way to read a point.
  draw(
    element("chart"),
    traces,
    { ...layout, margin, hoverdistance: 40, uirevision },
    TOUCH ? {} : { plotly_click: toggle },
  );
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
    score.steps
      ? ""
      : `${score.name[0].toUpperCase()}${score.name.slice(1)}: ${score.meaning[0].toLowerCase()}${score.meaning.slice(1)}`,
    score.ranks ? "" : `The table ranks by ${ranks}.`,
    TOUCH
      ? "Tap a point for its numbers."
      : "Hover for the numbers, click to pick or drop, drag to zoom.",
  ].join(" ");
}

/** `view` has the board's `picks`, and the names that are `yours`. */
function showCurves(scores, view) {
  const { picks } = view;
  const score = scores.find((each) => each.name === picks.score) ?? scores[0];
  const names = score.curves.map((curve) => curve.algorithm);
  if (!picks.byHand) picks.set(bestOf(score.curves, view.yours));
  list(
    element("score"),
    scores.map((each) => each.name),
    scores.indexOf(score),
    (i) => {
      Object.assign(picks, { score: scores[i].name, logarithmic: null });
      showCurves(scores, view);
    },
  );
  element("curves-note").textContent = curvesNote(score, scores);
  for (const button of document.querySelectorAll("[data-pick]")) {
    button.onclick = () => {
      picks.byHand = button.dataset.pick !== "best";
      picks.set(
        { best: bestOf(score.curves, view.yours), all: names, none: [] }[button.dataset.pick],
      );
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
