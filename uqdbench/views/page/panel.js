// One archive's picture, and which elite a click or a key in it leads to.

const centreOf = (side, pixel) => side.low + ((pixel + 0.5) * (side.high - side.low)) / side.pixels;

/** The illusory or the corrected archive. An elite is known by its row in the run's arrays. */
class Panel {
  constructor(name, run, { measure, scale, plane }) {
    const believed = name === "illusory";
    Object.assign(this, { name, run, measure, scale, plane, target: element(name) });
    this.values =
      measure === "variance" ? run.variance : believed ? run.believedFitness : run.fitness;
    this.descriptors = believed ? run.believed : run.expected;
    const sign = measure === "variance" ? 1 : -1;
    /** The elites in it, the best first. */
    this.rows = (believed ? range(run.fitness.length) : Array.from(run.survivors)).sort(
      (a, b) => sign * (this.values[a] - this.values[b]),
    );
  }

  /** Where an elite is drawn, or would be if it had won its cell. */
  place(row) {
    const { tiles, bounds } = this.run;
    if (!tiles) return this.plane.map((axis) => this.descriptors[row * bounds.length + axis]);
    const pixel = this.run[`${this.name}Pixels`][row];
    return [
      centreOf(tiles.x, pixel % tiles.x.pixels),
      centreOf(tiles.y, Math.floor(pixel / tiles.x.pixels)),
    ];
  }

  /** Yellow is always the better end. An end that has cells beyond it says so. */
  colours() {
    const { low, high, below, above } = this.scale;
    const lowerIsBetter = this.measure === "variance";
    const alike = high - low <= 1e-6 * Math.abs(high);
    const digits =
      range(5)
        .map((i) => i + 3)
        .find((n) => short(low, n) !== short(high, n)) ?? 3;
    const ends = [
      `${below ? "≤ " : ""}${short(low, digits)}`,
      `${above ? "≥ " : ""}${short(high, digits)}`,
    ];
    const words = lowerIsBetter ? ["better", "worse"] : ["worse", "better"];
    const room = alike ? Math.abs(high) || 1 : 0;
    return {
      colorscale: alike
        ? [
            [0, "#21918c"],
            [1, "#21918c"],
          ]
        : "Viridis",
      reversescale: lowerIsBetter,
      cmin: low - room,
      cmax: high + room,
      colorbar: {
        orientation: "h",
        y: 1,
        yanchor: "bottom",
        len: 0.72,
        thickness: 9,
        outlinewidth: 0,
        ypad: 8,
        title: { text: this.measure, side: "top", font: { size: 12 } },
        tickvals: alike ? [low] : [low, high],
        ticktext: alike
          ? [`${short(low)} in every cell`]
          : ends.map((end, i) => `${end} (${words[i]})`),
        tickangle: 0,
        ticklabeloverflow: "allow",
      },
    };
  }

  tiled() {
    const { x, y } = this.run.tiles;
    const picture = this.run[`${this.name}Picture`];
    const z = pieces(
      Array.from(picture, (row) => (row < 0 ? null : this.values[row])),
      x.pixels,
    );
    const edges = (side) => range(side.pixels + 1).map((pixel) => centreOf(side, pixel - 0.5));
    const labels = Array.from(this.values, (_, row) => this.label(row));
    const text = pieces(
      Array.from(picture, (row) => labels[row] ?? "empty"),
      x.pixels,
    );
    const trace = {
      type: "heatmap",
      x: edges(x),
      y: edges(y),
      z,
      text,
      coloraxis: "coloraxis",
      hoverinfo: "text",
    };
    const title = ({ axes: [outer, ...inner] }) =>
      outer === undefined
        ? ""
        : axisName(outer) +
          (inner.length ? `, and within it ${inner.map((axis) => axis + 1).join(", ")}` : "");
    const flat = this.run.dimensions === 2;
    const layout = framed(
      this.target,
      [x, y].map((side) => [side.low, side.high]),
      [x, y].map(title),
      {
        toScale: flat && inWorld(this.run),
        downwards: flat && this.run.downwards,
      },
    );
    for (const [side, axis] of [
      [x, layout.xaxis],
      [y, layout.yaxis],
    ].filter(([side]) => side.blocks > 1 && side.blocks <= 20)) {
      const width = (side.high - side.low) / side.blocks;
      const tickvals = range(side.blocks).map((block) => side.low + (block + 0.5) * width);
      const between = tickvals.slice(1).map((centre) => centre - width / 2);
      Object.assign(axis, {
        tickvals,
        tickformat: ".3~g",
        minor: { tickvals: between, showgrid: true, gridcolor: "#8792a0" },
      });
    }
    if (!y.axes.length)
      Object.assign(layout, { height: 170, yaxis: { ...layout.yaxis, visible: false } });
    const rowAt = (point) => {
      const [across, up] = [x, y].map((side, i) =>
        Math.floor(((point[i] - side.low) / (side.high - side.low)) * side.pixels),
      );
      return across >= 0 && across < x.pixels ? picture[up * x.pixels + across] : -1;
    };
    return { traces: [trace, ...(flat ? sceneryOf(this.run) : [])], layout, rowAt };
  }

  /** Cells that no plane can hold: a dot for each elite on two of the axes, the best in front. */
  dotted() {
    const rows = [...this.rows].reverse();
    const size = Math.min(10, Math.max(4, 200 / Math.sqrt(rows.length)));
    const marker = { color: rows.map((row) => this.values[row]), coloraxis: "coloraxis", size };
    const text = rows.map((row) => this.label(row));
    const trace = {
      ...xy(rows.map((row) => this.place(row))),
      mode: "markers",
      marker,
      text,
      hoverinfo: "text",
    };
    const all = [this.run.believed, this.run.expected].flatMap((each) =>
      pieces(Array.from(each), this.run.bounds.length),
    );
    const places = all.map((point) => this.plane.map((axis) => point[axis]));
    const box = boxAround(
      places,
      this.plane.map((axis, i) =>
        places.length ? [places[0][i], places[0][i]] : this.run.bounds[axis],
      ),
    );
    const layout = framed(this.target, box, this.plane.map(axisName), {});
    const rowAt = (point, pixel) => {
      const apart = (row) =>
        Math.hypot(...this.place(row).map((value, i) => (value - point[i]) / pixel[i]));
      const within = (pixels) => this.rows.find((row) => apart(row) <= pixels);
      return within(size / 2) ?? within(size) ?? within(16);
    };
    return { traces: [trace], layout, rowAt };
  }

  draw(choose) {
    const { traces, layout, rowAt } = this.run.tiles ? this.tiled() : this.dotted();
    this.spans = [layout.xaxis.range, layout.yaxis.range].map(([from, to]) => to - from);
    draw(this.target, traces, { ...layout, coloraxis: this.colours() });
    // Plotly's own click reports what it last hovered over, which lags behind a quick pointer.
    this.target.onclick = ({ target, clientX, clientY }) => {
      if (!target.matches(".nsewdrag")) return;
      const { left, bottom, width, height } = target.getBoundingClientRect();
      const [across, up] = [this.target.layout.xaxis.range, this.target.layout.yaxis.range];
      const pixel = [(across[1] - across[0]) / width, (up[1] - up[0]) / height];
      const row = rowAt(
        [across[0] + (clientX - left) * pixel[0], up[0] + (bottom - clientY) * pixel[1]],
        pixel,
      );
      choose(row >= 0 ? row : null);
      this.target.focus({ preventScroll: true });
    };
    const share = ((100 * this.rows.length) / this.run.cells).toFixed(1);
    element(`${this.name}-share`).textContent = `${share}% filled`;
  }

  label(row) {
    return `${this.measure} ${short(this.values[row])}`;
  }

  mark(row) {
    const ring = (color, width, [xanchor, yanchor]) => ({
      type: "circle",
      xsizemode: "pixel",
      ysizemode: "pixel",
      xanchor,
      yanchor,
      x0: -8,
      x1: 8,
      y0: -8,
      y1: 8,
      line: { color, width },
    });
    const shapes =
      row === null ? [] : [ring("#fff", 5, this.place(row)), ring("#e11d48", 2.5, this.place(row))];
    Plotly.relayout(this.target, { shapes });
  }

  /** Of these elites, the one whose offset from `row` on the screen costs least. */
  closest(row, rows, cost) {
    const from = this.place(row);
    let [found, least] = [row, Infinity];
    for (const other of rows) {
      const price = cost(
        ...this.place(other).map((value, axis) => (value - from[axis]) / this.spans[axis]),
      );
      if (price < least) [found, least] = [other, price];
    }
    return found;
  }

  /** The elite that a key leads to, or undefined for a key that means nothing here. */
  after(key, row) {
    const { rows } = this;
    const at = rows.indexOf(row);
    const inOrder = {
      Home: 0,
      End: rows.length - 1,
      PageUp: Math.max(at - 1, 0),
      PageDown: Math.min(at + 1, rows.length - 1),
    };
    if (key in inOrder) return rows[inOrder[key]];
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[
      key
    ];
    if (!way) return undefined;
    if (row === null) return rows[0];
    return this.closest(row, rows, (x, y) => {
      const [ahead, aside] = [x * way[0] + y * way[1], Math.abs(x * way[1] + y * way[0])];
      return ahead > 0 ? ahead + 3 * aside : Infinity;
    });
  }
}
