import pytest

import uqdbench

RANKING = "[data-part=ranking]"


def names(tab, part=RANKING):
    return [each.removesuffix(" yours") for each in tab.texts(f"{part} tbody th")]


def column(tab, heading, part=RANKING):
    headings = [each.split("\n")[0] for each in tab.texts(f"{part} thead th")]
    return tab.texts(f"{part} tbody tr > :nth-child({headings.index(heading) + 1})")


def test_contents_budgets_and_the_users_rows(tab, boards):
    tab.open(boards)
    published = [name for name in uqdbench.suites if uqdbench.published(name, budget=None)]
    assert [each.removesuffix(" yours") for each in tab.texts(".cards h2")] == published
    tab.click_text(".cards h2", "uqd yours").until("!curves.hidden")
    tab.settle()

    # It opens where the user's runs are.
    assert tab.texts("#budgets label:has(:checked)") == ["76,800"]
    assert tab.texts(f"{RANKING} .subject") == [boards.task]
    assert tab.texts(f"{RANKING} .mine th") == [f"{boards.noted} yours"]
    widths = dict(
        tab.js("return chart.data.filter(t => t.meta).map(t => [t.meta.algorithm, t.line.width])")
    )
    assert widths.pop(boards.noted) > max(widths.values())
    assert tab.all("#archives")

    tab.click_text("#budgets label", "768,000")
    board = uqdbench.published("uqd", budget=768_000)
    assert names(tab, "[data-part=overall]") == board.overall["algorithm"].tolist()
    assert tab.texts(f"{RANKING} .subject") == [boards.task]
    assert set(column(tab, "budget")) == {"768,000"}
    assert not tab.all(".mine, #archives")

    tab.click_text("#parts a", "Curves")
    assert 0 < tab.box("#curves h2").top < 150
    tab.driver.back()
    tab.until("!home.hidden")
    assert set(boards.asked) == {"/"}


def test_ties_show_only_in_the_order_of_rank_which_sorting_restores(tab, boards):
    tab.open(boards, board="uqd", budget=768_000)
    ranked = names(tab), column(tab, "rank")
    assert any(rank.endswith("~") for rank in ranked[1])

    for best_first in (True, False):
        tab.click_text(f"{RANKING} thead th", "QD-score")
        values = [float(each.replace(",", "")) for each in column(tab, "QD-score")]
        assert values == sorted(values, reverse=best_first)
        assert "~" not in tab.texts(RANKING)[0]
    tab.click_text(f"{RANKING} thead th", "rank")
    assert (names(tab), column(tab, "rank")) == ranked

    # Here many rows share a rank, which alone cannot restore their order.
    tab.go(board="mazes", task="DeceptiveMaze-Open-v0")
    ranked = names(tab)
    for heading in ("algorithm", "algorithm", "rank"):
        tab.click_text(f"{RANKING} thead th", heading)
        assert (names(tab) == ranked) == (heading == "rank")


def test_ways_of_adapting_are_explained_as_what_they_are(tab, boards):
    tab.open(boards, board="damage")
    part = "[data-part=recoveries]"
    (text,) = tab.texts(part)
    assert "medians over the seeds" not in text
    assert "pools" in text
    assert {"mean success\nhigher is better", "median trials\nlower is better"} <= set(
        tab.texts(f"{part} thead th")
    )
    assert set(column(tab, "adaptation", part)) < set(tab.texts("dt"))
    tab.click_text(f"{part} thead th", "median trials")
    trials = [21 if each == "over 20" else int(each) for each in column(tab, "median trials", part)]
    assert trials == sorted(trials)


def test_on_a_phone_rows_keep_their_names(tab, boards):
    tab.open(boards, width=390, board="uqd")
    for address, part in (
        ({"board": "uqd", "budget": 76_800}, RANKING),
        ({"board": "damage"}, "[data-part=recoveries]"),
    ):
        tab.go(**address)
        assert tab.js("return document.documentElement.scrollWidth") <= 390
        before = tab.box(f"{part} tbody th")
        assert tab.js(
            "arguments[0].scrollLeft = 9999; return arguments[0].scrollLeft",
            tab.all(f"{part} .scroll")[0],
        )
        name, last = tab.box(f"{part} tbody th"), tab.box(f"{part} tbody td:last-child")
        assert name.left == pytest.approx(before.left, abs=1)
        assert 0 < name.left < name.right <= last.left < last.right <= 390
