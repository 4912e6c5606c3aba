import base64
import io

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import Keys

import uqdbench
from uqdbench import CVT, Grid
from uqdbench.results.store import Store

YELLOW, PURPLE = (253, 231, 37), (68, 1, 84)


def saved(report, kind):
    """The arrays of the run of map-elites."""
    store = Store(report.folder / "runs")
    (key,) = (r.key for r in store.records() if r.key[:2] == (report.tasks[kind], "map-elites"))
    return store.get(key, arrays=True).arrays


def show(tab, report, kind):
    tab.go(task=report.tasks[kind], run="map-elites")
    return saved(report, kind)


def chosen(tab, run):
    """The row of the elite whose genes are shown, or None."""
    text = tab.js("return numbers.textContent").partition("\n")[0].partition(": ")[2]
    if not text:
        return None
    errors = np.abs(run["solutions"] - np.array(text.split(", "), float)).max(axis=1)
    assert errors.min() < 1e-4
    return errors.argmin()


def click(tab, panel, across, up):
    """At these shares of the axes, from the lower left."""
    tab.js("details.textContent = ''")
    tab.point(f"#{panel} .nsewdrag", across, 1 - up).until("details.textContent")


def ring(tab, panel):
    """Its centre, in shares of the axes."""
    area, mark = tab.box(f"#{panel} .nsewdrag"), tab.box(f"#{panel} .shapelayer path")
    across, up = mark.x + mark.width / 2 - area.x, area.bottom - mark.y - mark.height / 2
    return across / area.width, up / area.height


def test_a_click_gives_the_elite_of_the_cell_on_any_kind_of_cells(tab, report):
    tab.open(report)
    rng = np.random.default_rng(0)
    for kind, cells, clicks in (
        ("arm", Grid((10, 10)), 4),
        ("voronoi", uqdbench.spec(report.tasks["voronoi"]).grid, 8),
        ("line", CVT(7, [(0, 1)]), 3),
    ):
        run = show(tab, report, kind)
        rows = {cell: row for row, cell in enumerate(cells.index(run["descriptors"]))}
        points = rng.uniform(0.02, 0.98, (60, 2))
        near = [
            cells.index((points + step)[:, : cells.dimensions])
            for step in 0.012 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        ]
        inside = np.ptp(near, axis=0) == 0
        for point, cell in zip(points[inside][:clicks], near[0][inside], strict=False):
            click(tab, "illusory", *point)
            assert chosen(tab, run) == rows.get(cell)

    run = show(tab, report, "arm")
    click(tab, "corrected", 0.03, 0.03)  # No arm reaches the corner.
    assert tab.texts("#details") == ["That cell is empty."]
    assert not tab.all("#corrected .shapelayer path")
    click(tab, "corrected", 0.65, 0.35)
    there = np.flatnonzero(((run["expected_descriptors"] * 10).astype(int) == (6, 3)).all(axis=1))
    assert chosen(tab, run) == there[run["expected_fitness"][there].argmax()]
    assert ring(tab, "corrected") == pytest.approx((0.65, 0.35), abs=0.01)
    assert tab.texts("#corrected :is(.xtitle, .ytitle)") == ["descriptor 1", "descriptor 2"]
    assert {"0", "1"} <= set(tab.texts("#corrected .xtick")) & set(tab.texts("#corrected .ytick"))
    drawn = dict(tab.js("return solution.data.map(t => [t.name, [t.x, t.y]])"))
    expected = run["expected_descriptors"][chosen(tab, run)]
    assert np.array(drawn["drawing"])[:, -1] == pytest.approx(expected, abs=1e-3)
    assert np.mean(drawn["samples"], axis=1) == pytest.approx(expected, abs=0.006)
    assert np.std(drawn["samples"], axis=1) == pytest.approx(0.01, rel=0.4)


def test_descriptors_of_more_axes_have_a_picture(tab, report):
    tab.open(report)
    run = show(tab, report, "nested")
    # Of 2 × 3 × 4 × 2 cells, (1, 0, 2, 1) is in column 1 · 4 + 2 of 8, and in row 0 · 2 + 1 of 6.
    click(tab, "corrected", 6.5 / 8, 1.5 / 6)
    assert (run["descriptors"][chosen(tab, run)] * (2, 3, 4, 2) // 1).tolist() == [1, 0, 2, 1]
    assert not tab.all("#sketched")

    run = show(tab, report, "path")
    tab.point(tab.all("#illusory .scatterlayer .point")[-1])
    best = run["fitness"].argmax()
    assert len(tab.all("#illusory .scatterlayer .point")) == len(run["fitness"])
    assert chosen(tab, run) == best
    profile = tab.js("return solution.data.find(t => t.name === 'expected').y")
    assert profile == pytest.approx(run["expected_descriptors"][best] / (300, 140, 300, 140))
    # The path is not in the descriptor's plane, so it has axes of its own.
    x, y = tab.js("const {x, y} = sketch.data.find(t => t.name === 'drawing'); return [x, y]")
    assert [x[0], y[0], x[-1], y[-1]] == pytest.approx(
        [30, 22, *run["descriptors"][best, 2:]], abs=0.1
    )
    assert tab.texts("#sketch .textpoint") == ["start", "goal"]


def test_a_maze_keeps_its_shape_and_shows_start_and_goal(tab, report):
    tab.open(report, task=report.tasks["maze"])
    for panel in ("illusory", "corrected", "solution"):
        area = tab.box(f"#{panel} .nsewdrag")
        assert area.width / area.height == pytest.approx(300 / 140, rel=0.02)
        assert tab.texts(f"#{panel} .textpoint") == ["start", "goal"]
    area, start = tab.box("#corrected .nsewdrag"), tab.box("#corrected .point")
    place = (start.x + start.width / 2 - area.x, start.y + start.height / 2 - area.y)
    assert np.divide(place, area.width) * 300 == pytest.approx([30, 22], abs=2)


def test_the_keyboard_reaches_every_cell(tab, report):
    run = show(tab.open(report), report, "arm")
    cells = (run["descriptors"] * 10).astype(int).clip(0, 9).tolist()
    tab.js("document.querySelector('#colours :checked').focus()")
    tab.press(Keys.TAB)
    assert tab.js("return document.activeElement.id") == "illusory"
    click(tab, "illusory", 0.55, 0.55)
    for key, cell in (
        (Keys.RIGHT, [6, 5]),
        (Keys.UP, [6, 6]),
        (Keys.LEFT, [5, 6]),
        (Keys.DOWN, [5, 5]),
    ):
        tab.press(key)
        assert cells[chosen(tab, run)] == cell
    assert ring(tab, "illusory") == pytest.approx((0.55, 0.55), abs=0.01)

    run = show(tab, report, "line")
    tab.js("illusory.focus()")
    keys = [Keys.HOME, *[Keys.PAGE_DOWN] * 6]
    assert [chosen(tab.press(key), run) for key in keys] == np.argsort(-run["fitness"]).tolist()


def colour_at_the_ring(tab):
    text = tab.js("return corrected.querySelector('image').href.baseVal").partition(",")[2]
    picture = Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB")
    across, up = ring(tab, "corrected")
    return picture.getpixel((int(across * picture.width), int((1 - up) * picture.height)))


def test_yellow_is_best_on_a_scale_that_all_runs_share(tab, report):
    tab.open(report)
    for kind, marks in (("flat", ["0.0002 (better)", "0.02 (worse)"]), ("maze", None)):
        show(tab, report, kind)
        ends = tab.texts("#corrected .cbaxis text")
        assert ends == (marks or ends)
        tab.js("corrected.focus()")
        tab.press(Keys.END)
        assert colour_at_the_ring(tab) == pytest.approx(PURPLE, abs=25)
        colours = []
        for run in ("map-elites", report.noted):
            tab.click_text("#runs label", f"{run}, seed 0").js("corrected.focus()")
            colours.append(colour_at_the_ring(tab.press(Keys.HOME)))
            assert (
                tab.texts("#corrected .cbaxis text") == tab.texts("#illusory .cbaxis text") == ends
            )
        assert YELLOW in colours
    assert ends[0].startswith("≤ ")


def test_back_returns_to_the_run_that_was_chosen(tab, report):
    tab.open(report, task=report.tasks["arm"])
    second = tab.texts("#runs label")[1]
    tab.click_text("#runs label", second)
    tab.js("corrected.focus()")
    best = tab.press(Keys.HOME).texts("#details")
    tab.driver.get("about:blank")
    tab.driver.back()
    assert tab.settle().texts("#runs label:has(:checked)") == [second]
    assert tab.texts("#details") == best
    click(tab, "illusory", 0.35, 0.45)
    assert ring(tab, "illusory") == pytest.approx((0.35, 0.45), abs=0.01)


def test_on_a_phone_the_runs_name_and_the_numbers_are_in_view(tab, report):
    tab.open(report, width=390, task=report.tasks["arm"], run=report.noted)
    assert tab.js("return document.documentElement.scrollWidth") <= 390
    for name in ("#runs label:has(:checked)", "#archives h2"):
        assert tab.box(name).right <= 390
        assert tab.js("return arguments[0].scrollWidth <= arguments[0].clientWidth", *tab.all(name))
    for panel in ("illusory", "corrected"):
        click(tab, panel, 0.55, 0.55)
        numbers, area = tab.box("#details"), tab.box(f"#{panel} .nsewdrag")
        assert area.bottom < numbers.top < numbers.bottom <= 800
        assert tab.texts("#details")[0].startswith("Believed: fitness")
