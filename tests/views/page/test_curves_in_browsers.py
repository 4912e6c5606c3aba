import pytest

import uqdbench

GREY = "#c9cfd6"


def lines(tab):
    found = tab.js(
        "return chart.data.filter(t => t.meta).map(({meta, line, x, y}) => ({meta, line, x, y}))"
    )
    return {each["meta"]["algorithm"]: each for each in found}


def coloured(tab):
    return {name for name, each in lines(tab).items() if each["line"]["color"] != GREY}


def hover_at_the_end(tab, name):
    """The text that appears."""
    end = tab.js(
        """return [...chart.querySelectorAll(".scatterlayer .trace")]
            .find(e => e.__data__[0].trace.meta?.algorithm === arguments[0])
            .querySelector(".point:last-child")""",
        name,
    )
    tab.point(end, click=False)
    return tab.until("chart.querySelector('.hovertext')?.textContent"), end


def test_a_few_lines_are_picked_and_any_can_be_picked_hovered_or_hidden(tab, boards):
    tab.open(boards, board="uqd", budget=768_000, task=boards.task)
    table = uqdbench.published("uqd", budget=768_000).leaderboard
    table = table[table["task"] == boards.task].set_index("algorithm")
    best, *others = table.index
    assert coloured(tab) == {best, *others[:4]}
    ends = {name: each["y"][-1] for name, each in lines(tab).items()}
    assert ends == pytest.approx(table["median"].to_dict(), rel=1e-4)
    assert tab.texts("#chart .ytitle") == ["look-up gap (lower is better)"]

    look = lines(tab)[others[0]]["line"]
    tab.click_text("#lines span", best).click_text("#lines span", others[6])
    assert coloured(tab) == {*others[:4], others[6]}
    assert lines(tab)[others[0]]["line"] == look
    tab.point("#others")
    assert set(lines(tab)) == {*others[:4], others[6]}

    tab.click_text("[data-pick]", "All")
    looks = [(each["line"]["color"], each["line"]["dash"]) for each in lines(tab).values()]
    assert len(set(looks)) == len(table) > 20

    tab.click_text("[data-pick]", "None").click_text("#lines span", best)
    text, end = hover_at_the_end(tab, best)
    assert text.startswith(f"{best}look-up gap {table.at[best, 'median']:.4g} after")
    tab.point(end).until("!lines.querySelector(':checked')")
    tab.point("#others").click_text("[data-pick]", "Best")
    assert coloured(tab) == {best, *others[:4]}


def test_the_curves_of_mazes_are_the_share_solved(tab, boards):
    task = "DeceptiveMaze-Hard-v0"
    tab.open(boards, board="mazes", task=task)
    runs = uqdbench.published("mazes").runs.query("task == @task")
    assert set(lines(tab)) == set(runs["algorithm"])
    for name, line in lines(tab).items():
        times = runs.loc[runs["algorithm"] == name, "evaluations_to_solve"]
        assert len(line["x"]) > 1
        assert line["y"] == pytest.approx([(times <= x).mean() for x in line["x"]], abs=1e-5)
    assert {"10k", "100k"} <= set(tab.texts("#chart .xtick"))

    # Runs that were scored only at their end get a row each.
    tab.go(board="noisy-mazes")
    assert tab.texts("#chart .ytick text") == tab.texts("[data-part=ranking] tbody th")


def test_a_users_text_stays_text(tab, report):
    tab.open(report, run=report.noted)
    assert tab.texts("#heading p") == [report.nasty]
    for place in ("[data-part=ranking] tbody th", "#lines span"):
        assert report.noted in tab.texts(place)
    assert tab.texts("#runs label:has(:checked)") == [f"{report.noted}, seed 0"]
    tab.point("#others").click_text("#lines span", "map-elites")
    assert hover_at_the_end(tab, report.noted)[0].startswith(report.noted)
    assert tab.js("return document.querySelectorAll('b, img').length") == 0
