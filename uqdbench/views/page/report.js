// Which board, budget, task and run are shown. The address says so, and so Back and links work.

const boards = JSON.parse(element("data").textContent);
const all = (selector) => [...document.querySelectorAll(selector)];
const visiblePart = (name) => all(`[data-part=${name}]`).find((each) => !each.closest("[hidden]"));

/** What the address asks for. Where it names nothing that exists, the usual choice stands. */
function addressed() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const board =
    boards.length > 1 ? boards.find((each) => each.name === asked.get("board")) : boards[0];
  if (!board) return {};
  const hasYours = (task) => "archives" in task;
  const rung =
    board.rungs.find((each) => String(each.budget) === asked.get("budget")) ??
    board.rungs.findLast((each) => each.tasks.some(hasYours)) ??
    board.rungs.at(-1);
  const task =
    rung.tasks.find((each) => each.id === asked.get("task")) ??
    rung.tasks.find(hasYours) ??
    rung.tasks[0];
  const runs = task.archives?.runs ?? [];
  return {
    board,
    rung,
    task,
    run: runs.find((each) => each.algorithm === asked.get("run")) ?? runs[0],
  };
}

function go(changes) {
  const asked = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) asked.set(name, value);
  history.replaceState(null, "", `#${asked}`);
  return show();
}

function showControls({ board, rung, task, run }) {
  element("heading").querySelector("h1").textContent = board.name;
  element("heading").querySelector("p").textContent = rung.description;
  element("budgets").hidden = board.rungs.length < 2;
  element("tasks").hidden = rung.tasks.length < 2;
  const budgets = board.rungs.map((each) => counted(each.budget));
  offer(element("budgets"), budgets, board.rungs.indexOf(rung), (i) =>
    go({ budget: board.rungs[i].budget, task: task.id }),
  );
  list(
    element("tasks").querySelector("select"),
    rung.tasks.map((each) => each.id),
    rung.tasks.indexOf(task),
    (i) => {
      go({ task: rung.tasks[i].id });
      // What changed must be in sight.
      if (visiblePart("ranking").getBoundingClientRect().top > innerHeight / 2)
        visiblePart("ranking").scrollIntoView();
    },
  );
  for (const subject of all("#curves .subject, #archives .subject")) subject.textContent = task.id;
  element("pictured").hidden = !run;
  element("unpictured").hidden = Boolean(run);
  if (run) {
    const { runs } = task.archives;
    const names = runs.map((each) => `${each.algorithm}, seed ${each.seed}`);
    offer(element("runs"), names, runs.indexOf(run), (i) =>
      go({ task: task.id, run: runs[i].algorithm }),
    );
  }
}

function showParts({ board, rung, task }) {
  const [b, r, t] = [
    boards.indexOf(board),
    board?.rungs.indexOf(rung),
    rung?.tasks.indexOf(task),
  ].map(String);
  for (const each of all("article"))
    each.hidden = each.dataset.board !== b || each.dataset.rung !== r;
  for (const each of all(".of-board")) each.hidden = each.dataset.board !== b;
  for (const each of all("[data-task]")) each.hidden = each.dataset.task !== t;
  for (const link of all("#boards a")) link.ariaCurrent = link.dataset.board === b ? "page" : null;
  for (const home of all("#home")) home.hidden = Boolean(board);
  element("heading").hidden = element("curves").hidden = !board;
  element("bar").hidden = !board || (board.rungs.length < 2 && rung.tasks.length < 2);
  element("archives").hidden = !board || !("archives" in task);
  for (const link of all("#parts a")) link.parentElement.hidden = !visiblePart(link.dataset.jump);
  document.title = `${board?.name ?? "Leaderboards"} · uqdbench`;
}

let showings = 0;

async function show() {
  const showing = ++showings;
  const place = addressed();
  const { board, rung, task, run } = place;
  document.body.ariaBusy = "true";
  showParts(place);
  if (board) {
    showControls(place);
    const [scores, arrays] = await Promise.all([
      (task.scores ??= inflated(task.curves).json()),
      run && (run.opened ??= opened(run)),
    ]);
    if (showing !== showings) return; // Something else was chosen meanwhile.
    element("curves").hidden = !scores.length;
    if (scores.length)
      showCurves(scores, { picks: (board.picks ??= new Picks()), yours: rung.yours });
    if (run) showRun(arrays, task.archives.scales, (task.choices ??= {}));
  }
  document.body.ariaBusy = "false";
}

all("table").forEach(sortable);
all(".scroll").forEach(hintAtMore);
for (const link of all("[data-jump]")) {
  link.onclick = (event) => {
    event.preventDefault();
    const part = Object.assign(visiblePart(link.dataset.jump), { tabIndex: -1 });
    part.focus({ preventScroll: true });
    part.scrollIntoView();
  };
}
for (const link of all("#boards a, .cards a, .brand")) link.onclick = () => scrollTo(0, 0);
addEventListener("hashchange", show);

// This draws the page for the first time too.
let drawnWidth;
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== drawnWidth) requestAnimationFrame(show);
  drawnWidth = contentRect.width;
}).observe(document.querySelector("main"));
