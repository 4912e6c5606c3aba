"""The nearest elite to each empty cell of a plane's grid.

It gives the answers of `PointIndex`, but builds no tree: the archive is an index already. Cells are
numbered column by column, so the elites in any stretch of a column are consecutive.
"""

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import inline_kernel, kernel

#: A search takes a step for each column that it crosses, so a tree is better on longer grids.
MAX_SIDE = 2048


def answer_empty_cells(answers: Integers, columns: int, centres: Floats, believed: Floats) -> None:
    """Replace each -1 in `answers` with the nearest row of `believed`; of equals, the first.

    Row i of `believed` lies in the cell where `answers` is i. Lengths are in cell widths.
    """
    # How far an elite can be from its cell's centre, on the grid's side of it, after rounding.
    slack = 0.5 + 1e-6 + 1e-14 * float(np.abs(centres[[0, -1]]).max())
    # Any side gives the same answers. This one, which grows with the gaps, is about the quickest.
    side = min(5 + int(np.sqrt(len(answers) / len(believed))), 16)
    _search_by_tiles(answers, columns, centres, believed, side, slack)


@kernel
def _search_by_tiles(
    answers: Integers, columns: int, centres: Floats, believed: Floats, side: int, slack: float
) -> None:
    """The empty cells of a square share one search, which starts from the last square's answers."""
    height = len(answers) // columns
    before = np.zeros(len(answers) + 1, np.int32)  # The number of elites in earlier cells.
    for cell in range(len(answers)):
        before[cell + 1] = before[cell] + (answers[cell] >= 0)
    cells, nearest = np.empty(side * side, np.int64), np.empty(side * side, np.int64)
    xs, ys, squares = np.empty(side * side), np.empty(side * side), np.empty(side * side)
    bits, guesses = squares.view(np.int64), (0, 0)
    for left in range(0, columns, side):
        right = min(left + side, columns) - 1
        for bottom in range(0, height, side):
            top, count = min(bottom + side, height) - 1, 0
            for column in range(left, right + 1):
                for cell in range(column * height + bottom, column * height + top + 1):
                    cells[np.uint64(count)] = cell
                    count += answers[np.uint64(cell)] < 0
            if count == 0:
                continue
            for i in range(count):
                at = np.uint64(cells[i])
                xs[i], ys[i], squares[i] = centres[at, 0], centres[at, 1], np.inf
            for guess in guesses:
                _offer(believed, guess, guess + 1, xs, ys, squares, nearest, count)
            worst = _largest(bits, count)

            for way, column in ((1, (left + right) // 2 + 1), (-1, (left + right) // 2)):
                while 0 <= column < columns:
                    gap = max(max(left - column, column - right) - slack, 0.0)
                    if gap * gap > worst:
                        break
                    reach = int(min(np.sqrt(worst - gap * gap) + slack, height))
                    first = before[np.uint64(column * height + max(bottom - reach, 0))]
                    stop = before[np.uint64(column * height + min(top + reach + 1, height))]
                    if first < stop:
                        _offer(believed, first, stop, xs, ys, squares, nearest, count)
                        worst = _largest(bits, count)
                    column += way
            for i in range(count):
                answers[np.uint64(cells[i])] = nearest[i]
            guesses = nearest[count // side], nearest[count - 1]


@inline_kernel
def _offer(
    believed: Floats,
    first: int,
    stop: int,
    xs: Floats,
    ys: Floats,
    squares: Floats,
    nearest: Integers,
    count: int,
) -> None:
    """Give each cell the nearest of these elites, unless it has a nearer one."""
    for row in range(first, stop):
        x, y = believed[np.uint64(row), 0], believed[np.uint64(row), 1]
        for i in range(count):
            square = (x - xs[i]) * (x - xs[i]) + (y - ys[i]) * (y - ys[i])
            wins = (square < squares[i]) | ((square == squares[i]) & (row < nearest[i]))
            squares[i], nearest[i] = (square if wins else squares[i]), (row if wins else nearest[i])


@inline_kernel
def _largest(bits: Integers, count: int) -> float:
    """Positive floats have the order of their bits, and a maximum of integers vectorises."""
    most = 0
    for i in range(count):
        most = max(most, bits[i])
    return float(np.int64(most).view(np.float64))
