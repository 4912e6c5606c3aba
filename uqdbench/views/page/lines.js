// Plotly's traces and axes for a task's curves.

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
    yaxis: {
      tickvals: range(curves.length),
      ticktext,
      range: [curves.length - 0.5, -0.5],
      automargin: true,
    },
  };
  return [traces, layout];
}
