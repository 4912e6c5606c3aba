"""Exact nearest neighbours, for CVT cells and for novelty."""

from typing import NamedTuple

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import inline_kernel, kernel

# In more dimensions a search meets many leaves, so they are long enough to scan with vectors.
_PLANAR_LEAF, _LEAF = 12, 64
# Past this many dimensions a tree prunes next to nothing, and a matrix product is far quicker.
_TREE_DIMENSIONS = 10
_DISTANCES_AT_ONCE = 2**20


class Nearest(NamedTuple):
    """For each query, the k nearest points found so far, nearest first: (n, k) each."""

    #: Squared if Euclidean; infinite where fewer than k were found.
    distances: Floats
    labels: Integers

    @classmethod
    def none(cls, queries: int, k: int) -> Nearest:
        return cls(np.full((queries, k), np.inf), np.full((queries, k), -1))


class PointIndex:
    """A fixed set of points, labelled from `first_label` on.

    With `first_of_ties`, the last place found goes to the lowest label among equally near points.
    That is slow where many points coincide.
    """

    def __init__(
        self,
        points: Floats,
        first_label: int = 0,
        *,
        manhattan: bool = False,
        first_of_ties: bool = False,
    ) -> None:
        self._rules = manhattan, first_of_ties
        self._by_product = points.shape[1] > _TREE_DIMENSIONS and not manhattan
        leaf = _PLANAR_LEAF if points.shape[1] <= 2 else _LEAF
        built = _build(points, len(points) if self._by_product else leaf)
        order, self._tree = built[0], built[1:]
        # A row for each axis.
        self._points, self._labels = points.take(order, axis=0).T.copy(), order + first_label
        if self._by_product:
            # Centred, so that the product loses no digits to a common offset.
            self._centre = points.sum(axis=0) / max(len(points), 1)
            self._centred = points - self._centre
            self._half_norms = (self._centred**2).sum(axis=1) / 2

    def __len__(self) -> int:
        return len(self._labels)

    def search(self, queries: Floats, found: Nearest) -> Nearest:
        """Improve `found` in place with the points of this set."""
        points, labels = self._points, self._labels
        if not self._by_product:
            _search(points, labels, *self._tree, queries, *found, *self._rules)
        elif len(self):
            step = max(1, _DISTANCES_AT_ONCE // len(self))
            for start in range(0, len(queries), step):
                rows = slice(start, start + step)
                products = (queries[rows] - self._centre) @ self._centred.T
                piece = found.distances[rows], found.labels[rows]
                _pick(points, labels, self._half_norms, products, queries[rows], *piece)
        return found


@kernel
def _build(points: Floats, leaf: int) -> tuple[Integers, Integers, Floats, Floats]:
    """A balanced k-d tree. Node i has the children 2i and 2i + 1, and the root is 1.

    A node's box holds the lowest and the highest value of its points on each axis.
    """
    count, dimensions = points.shape
    leaves = 1
    while count > leaves * leaf:
        leaves *= 2
    order = np.arange(count)
    axes, splits = np.zeros(leaves, np.int64), np.zeros(leaves)
    boxes, width = np.zeros((2 * leaves, dimensions, 2)), 1
    for node in range(1, 2 * leaves if leaves > 1 else 0):
        width *= 2 if node == 2 * width else 1
        start, stop = (node - width) * count // width, (node - width + 1) * count // width
        widest = -1.0
        for axis in range(dimensions):
            low, high = np.inf, -np.inf
            for i in range(start, stop):
                low, high = min(low, points[order[i], axis]), max(high, points[order[i], axis])
            boxes[node, axis, 0], boxes[node, axis, 1] = low, high
            if node < leaves and high - low > widest:
                widest, axes[node] = high - low, axis
        if node < leaves:
            middle = (2 * (node - width) + 1) * count // (2 * width)
            _select(points[:, axes[node]], order, start, stop - 1, middle)
            splits[node] = points[order[middle], axes[node]]
    return order, axes, splits, boxes


@kernel
def _select(values: Floats, order: Integers, low: int, high: int, middle: int) -> None:
    """Hoare's selection: put no larger value before `middle`, and no smaller one after."""
    while low < high:
        pivot, i, j = values[order[middle]], low, high
        while i <= j:
            while values[order[i]] < pivot:
                i += 1
            while values[order[j]] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        low, high = (i if j < middle else low), (j if middle < i else high)


@inline_kernel
def _measure(
    points: Floats, start: int, count: int, query: Floats, manhattan: bool, lengths: Floats
) -> None:
    """The distances from a query to `count` points in a row."""
    for i in range(count):
        lengths[i] = 0.0
    for axis in range(len(points)):
        for i in range(count):
            gap = points[axis, np.uint64(start + i)] - query[axis]
            lengths[i] += abs(gap) if manhattan else gap * gap


@inline_kernel
def _to_box(boxes: Floats, node: int, query: Floats, manhattan: bool) -> float:
    """Summed as in `_measure`, so that no point in the box is nearer even after rounding."""
    at, length = np.uint64(node), 0.0
    for axis in range(boxes.shape[1]):
        gap = max(boxes[at, axis, 0] - query[axis], query[axis] - boxes[at, axis, 1], 0.0)
        length += gap if manhattan else gap * gap
    return length


@inline_kernel
def _admit(distances: Floats, labels: Integers, query: int, distance: float, label: int) -> None:
    rank = np.uint64(distances.shape[1] - 1)  # Unsigned indices skip numba's wrap-around.
    while rank > 0 and distance < distances[query, rank - np.uint64(1)]:
        above = rank - np.uint64(1)
        distances[query, rank], labels[query, rank] = distances[query, above], labels[query, above]
        rank = above
    distances[query, rank], labels[query, rank] = distance, label


@kernel
def _search(
    points: Floats,
    labels: Integers,
    axes: Integers,
    splits: Floats,
    boxes: Floats,
    queries: Floats,
    distances: Floats,
    found: Integers,
    manhattan: bool,
    first_of_ties: bool,
) -> None:
    leaves, last, depth = len(axes), distances.shape[1] - 1, 0
    while 1 << depth < leaves:
        depth += 1
    far_nodes, far_bounds = np.empty(depth + 1, np.int64), np.empty(depth + 1)
    lengths = np.empty(len(labels) // leaves + 1)
    by_boxes = leaves > 1 and len(points) > 2  # In a plane the splits alone prune as well.
    for query in range(len(queries)):
        far_nodes[0], far_bounds[0], waiting = 1, -1.0, 1
        worst = distances[query, last]
        while waiting:
            waiting -= 1
            node, bound = far_nodes[waiting], far_bounds[waiting]
            if bound > worst or (bound == worst and not first_of_ties):
                continue
            if by_boxes and _to_box(boxes, node, queries[query], manhattan) > worst:
                continue
            while node < leaves:
                gap = queries[query, np.uint64(axes[np.uint64(node)])] - splits[np.uint64(node)]
                node = 2 * node + (gap >= 0)
                far_nodes[np.uint64(waiting)] = node ^ 1
                far_bounds[np.uint64(waiting)] = max(bound, abs(gap) if manhattan else gap * gap)
                waiting += 1
            start = ((node - leaves) * len(labels)) >> depth
            count = (((node - leaves + 1) * len(labels)) >> depth) - start
            _measure(points, start, count, queries[query], manhattan, lengths)
            for i in range(count):
                if lengths[i] <= worst and (
                    lengths[i] < worst
                    or found[query, last] < 0
                    or (first_of_ties and labels[start + i] < found[query, last])
                ):
                    _admit(distances, found, query, lengths[i], labels[start + i])
                    worst = distances[query, last]


@kernel
def _pick(
    points: Floats,
    labels: Integers,
    half_norms: Floats,
    products: Floats,
    queries: Floats,
    distances: Floats,
    found: Integers,
) -> None:
    """The products choose the nearest points, whose distances are then worked out in full."""
    k, length = distances.shape[1], np.empty(1)
    scores, chosen = np.full(distances.shape, np.inf), np.zeros(found.shape, np.int64)
    for query in range(len(queries)):
        for point in range(len(labels)):
            score = half_norms[point] - products[query, point]
            if score < scores[query, k - 1]:
                _admit(scores, chosen, query, score, point)
        for point in chosen[query, : min(k, len(labels))]:
            _measure(points, point, 1, queries[query], False, length)
            distance = length[0]
            if distance < distances[query, k - 1] or found[query, k - 1] < 0:
                _admit(distances, found, query, distance, labels[point])
