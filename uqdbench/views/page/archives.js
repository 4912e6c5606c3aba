// A run's two archives side by side, with their controls.

async function opened(packed) {
  const arrays = await Promise.all(
    Object.entries(packed.arrays).map(async ([name, each]) => [name, await unpacked(each)]),
  );
  return { ...packed, ...Object.fromEntries(arrays) };
}

/** The two axes along which the elites lie furthest apart. */
function widestPlane(run) {
  const points = pieces(Array.from(run.expected), run.bounds.length);
  const spread = run.bounds.map(([low, high], axis) => {
    const mean = points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    return points.reduce((sum, point) => sum + ((point[axis] - mean) / (high - low)) ** 2, 0);
  });
  return range(spread.length)
    .sort((a, b) => spread[b] - spread[a])
    .slice(0, 2)
    .sort((a, b) => a - b);
}

function archivesNote(run, scale) {
  const [replayed, elites] = [run.replayed?.length ?? 0, run.fitness.length];
  const limited = replayed < elites && (run.sketch?.length || run.cloud?.length);
  return [
    `There are ${plural(run.cells, "cell")}, and grey is empty. The ring marks the chosen elite in both archives.`,
    "All runs of this task share one colour scale, on which yellow is best.",
    (scale.below || scale.above) &&
      "An end marked ≤ or ≥ also stands for a few more extreme cells, which would wash out the rest.",
    run.tiles
      ? run.tiles.note
      : `The descriptor has ${run.dimensions} axes, so each elite is a dot on two of them.`,
    run.sketch?.length &&
      "The purple line is a drawing of the elite without noise, such as an arm or a robot's path.",
    run.dimensions > run.bounds.length && `The page holds the first ${run.bounds.length} axes.`,
    run.correction !== "exact" &&
      `Expected values are the ${run.correction} samples, and the scatter is their root-mean-square distance.`,
    limited &&
      `Replaying an elite is slow here, so only ${counted(replayed)} of the ${counted(elites)} have a drawing or samples: --replay-seconds gives more.`,
    run.obstacle && `The elites have no drawings: ${run.obstacle}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** `choices` are the task's, and outlast a change of run. */
function showRun(run, scales, choices) {
  const again = (change) => showRun(run, scales, Object.assign(choices, change));
  const measures = run.flat
    ? ["variance"]
    : scales.variance.high > 0
      ? ["fitness", "variance"]
      : ["fitness"];
  const measure = (choices.measure ??= measures[0]);
  element("colours").hidden = measures.length < 2;
  offer(element("colours"), measures, measures.indexOf(measure), (i) =>
    again({ measure: measures[i] }),
  );
  element("plane").hidden = Boolean(run.tiles);
  if (!run.tiles) {
    choices.plane ??= widestPlane(run);
    element("plane")
      .querySelectorAll("select")
      .forEach((select, side) => {
        const names = range(run.bounds.length).map(axisName);
        list(select, names, choices.plane[side], (axis) =>
          again({ plane: choices.plane.with(side, axis) }),
        );
      });
  }
  element("sketched").hidden = run.dimensions === 2 || !run.sketch?.length;
  element("archives-note").textContent = archivesNote(run, scales[measure]);

  const panels = ["illusory", "corrected"].map(
    (name) => new Panel(name, run, { measure, scale: scales[measure], plane: choices.plane }),
  );
  const choose = (row) => {
    run.chosen = row;
    for (const panel of panels) panel.mark(row);
    showSolution(run, row);
  };
  for (const panel of panels) {
    panel.draw(choose);
    panel.target.onkeydown = (event) => {
      const row =
        event.altKey || event.ctrlKey || event.metaKey
          ? undefined
          : panel.after(event.key, run.chosen);
      if (row === undefined) return;
      event.preventDefault();
      choose(row);
    };
  }
  element("nearest").onclick = () =>
    choose(panels[0].closest(run.chosen, run.replayed, Math.hypot));
  choose(run.chosen ?? panels[1].rows[0] ?? null);
}
