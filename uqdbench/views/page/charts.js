// What the page's parts share: small helpers, unpacking, and the one way in to plotly.

const element = (id) => document.getElementById(id);
const range = (count) => Array.from({ length: count }, (_, i) => i);
const short = (value, digits = 4) => Number(value.toPrecision(digits)).toString().replace("-", "−");
const counted = (value) => value.toLocaleString("en");
const plural = (count, word) => `${counted(count)} ${word}${count === 1 ? "" : "s"}`;

/** An element. Strings among its children become text, never markup. */
function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const yoursTag = () => make("span", { className: "yours" }, "yours");

/** Fills a fieldset with radio buttons. It keeps those that it has, so that focus stays. */
function offer(fieldset, labels, chosen, choose) {
  const holder = fieldset.querySelector("div");
  const key = JSON.stringify(labels);
  if (holder.dataset.key !== key) {
    holder.dataset.key = key;
    const radio = () => make("input", { type: "radio", name: fieldset.id, autocomplete: "off" });
    holder.replaceChildren(...labels.map((label) => make("label", {}, radio(), label)));
  }
  holder.querySelectorAll("input").forEach((input, i) => {
    input.checked = i === chosen;
    input.onchange = () => choose(i);
  });
}

function list(select, labels, chosen, choose) {
  select.replaceChildren(...labels.map((label) => new Option(label)));
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
}

function inflated(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function unpacked({ kind, unit, text }) {
  const Typed = { int16: Int16Array, int32: Int32Array, float32: Float32Array }[kind];
  const values = new Typed(await inflated(text).arrayBuffer());
  return unit === 1 ? values : Float32Array.from(values, (value) => value * unit);
}

/** Plotly reads tags and entities in its labels, and never wraps them. */
function plain(text, width = 44) {
  const escaped = (line) =>
    line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return (text.match(new RegExp(`.{1,${width}}`, "gsu")) ?? []).map(escaped).join("<br>");
}

const INK = "#1b2430";
const AXIS = {
  zeroline: false,
  ticks: "outside",
  ticklen: 3,
  tickcolor: "#b9c2cd",
  gridcolor: "#e9edf1",
};
const titled = (text) => ({ text, standoff: 6, font: { size: 12 } });
const TOUCH = matchMedia("(pointer: coarse)").matches;

/** Draws at the width of the element. `events` replace those of the drawing before. */
function draw(target, traces, layout, events = {}) {
  Plotly.react(
    target,
    traces,
    {
      width: target.clientWidth,
      font: { family: "system-ui, sans-serif", size: 12, color: INK },
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { bgcolor: "#fff", font: { color: INK }, align: "left" },
      dragmode: TOUCH ? false : "zoom", // A finger scrolls the page.
      ...layout,
      xaxis: { ...AXIS, ...layout.xaxis },
      yaxis: { ...AXIS, ...layout.yaxis },
    },
    {
      displaylogo: false,
      showTips: false,
      displayModeBar: TOUCH ? false : "hover",
      modeBarButtons: [["toImage", "resetScale2d"]], // Among the others is one that uploads.
      doubleClick: "reset",
      toImageButtonOptions: { format: "svg", filename: target.id },
    },
  );
  for (const [name, listener] of Object.entries(events)) {
    target.removeAllListeners(name);
    target.on(name, listener);
  }
}
