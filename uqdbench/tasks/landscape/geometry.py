"""Where solutions lie among the sheets of a landscape.

A *block* holds one quantity a row and one solution a column. Loops run along its rows, so vectors
hold several solutions, and each solution's sums keep one order whatever the batch.
"""

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import inline_kernel, kernel
from uqdbench.core.elementary import sin_of_turns
from uqdbench.tasks.landscape.instance import RIPPLES, WAVES

_BLOCK = 64
_STRIDE = _BLOCK + 8  # With a power of two, a column would fall into few sets of the cache.
_TILE = 4

_Four = tuple[float, float, float, float]  # A tile's side, and also the number of waves.


@inline_kernel
def _whole_tiles(length: int) -> int:
    return (length + _TILE - 1) // _TILE * _TILE


@kernel
def tiled(matrix: Floats) -> Floats:
    """The matrix with zeros added, as `_multiply` takes it."""
    rows, columns = matrix.shape
    padded = np.zeros((_whole_tiles(rows), _whole_tiles(columns)))
    for row in range(rows):
        for column in range(columns):
            padded[row, column] = matrix[row, column]
    return padded


@inline_kernel
def _at(row: int, column: int) -> np.uint64:
    """A place in a flat block. Fixed strides and no sign let the compiler vectorise."""
    return np.uint64(row * _STRIDE + column)


@inline_kernel
def _across(matrix: Floats, row: int, column: int) -> _Four:
    """Four entries of a matrix, from this one rightwards."""
    line, first = np.uint64(row), np.uint64(column)
    return (
        matrix[line, first],
        matrix[line, first + np.uint64(1)],
        matrix[line, first + np.uint64(2)],
        matrix[line, first + np.uint64(3)],
    )


@inline_kernel
def _down(block: Floats, row: int, i: int) -> _Four:
    """Four entries of a block, from this one downwards."""
    return (
        block[_at(row, i)],
        block[_at(row + 1, i)],
        block[_at(row + 2, i)],
        block[_at(row + 3, i)],
    )


@inline_kernel
def _dot(a: _Four, b: _Four) -> float:
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])


@kernel
def _multiply(matrix: Floats, block: Floats, product: Floats) -> None:
    """product = matrix · block, a tile of the matrix at a time, which stays in registers."""
    for i in range(len(matrix) * _STRIDE):
        product[i] = 0.0
    for column in range(0, matrix.shape[1], _TILE):
        for row in range(0, len(matrix), _TILE):
            a, b = _across(matrix, row, column), _across(matrix, row + 1, column)
            c, d = _across(matrix, row + 2, column), _across(matrix, row + 3, column)
            for i in range(_BLOCK):
                values = _down(block, column, i)
                product[_at(row, i)] += _dot(a, values)
                product[_at(row + 1, i)] += _dot(b, values)
                product[_at(row + 2, i)] += _dot(c, values)
                product[_at(row + 3, i)] += _dot(d, values)


@inline_kernel
def _add_waves(terms: Floats, family: int, frequencies: Floats, phases: Floats) -> None:
    """Complete a block that starts with positions p to a sheet's terms (p, 1, sines)."""
    axes = frequencies.shape[1]
    for i in range(_BLOCK):
        terms[_at(axes, i)] = 1.0
    for wave in range(WAVES):
        row, phase = axes + 1 + wave, phases[family, wave]
        for i in range(_BLOCK):
            terms[_at(row, i)] = phase
        for axis in range(axes):
            frequency = frequencies[family, axis, wave]
            for i in range(_BLOCK):
                terms[_at(row, i)] += frequency * terms[_at(axis, i)]
        for i in range(_BLOCK):
            terms[_at(row, i)] = sin_of_turns(terms[_at(row, i)])


@kernel
def inner_products(basis: Floats) -> Floats:
    """Between the rows of each family's basis, one family below another."""
    families, terms, genes = basis.shape
    products = np.zeros((families * terms, terms))
    for family in range(families):
        for a in range(terms):
            for b in range(terms):
                for gene in range(genes):
                    products[family * terms + a, b] += (
                        basis[family, a, gene] * basis[family, b, gene]
                    )
    return products


@kernel
def _choose_families(
    along: Floats,
    products: Floats,
    frequencies: Floats,
    phases: Floats,
    families: Integers,
    chosen: Floats,
) -> None:
    """Find the sheet with the smallest residual, and its terms, from u's product with each basis.

    |u − m|² is |u|² + Σ t·(Σ t·products − 2·along), and |u|² is the same for every family.
    """
    axes, count = frequencies.shape[1], products.shape[1]
    terms = np.zeros(count * _STRIDE)
    distance, least = np.empty(_BLOCK), np.full(_BLOCK, np.inf)
    for family in range(len(phases)):
        first = family * count
        for i in range(_BLOCK):
            distance[i] = 0.0
        for axis in range(axes):
            share = 1.0 / products[first + axis, axis]
            for i in range(_BLOCK):
                total = along[_at(first + axis, i)]
                terms[_at(axis, i)] = share * total
                distance[i] -= share * total * total
        _add_waves(terms, family, frequencies, phases)
        for term in range(axes, count):
            with_offset = products[first + term, axes]
            with_waves = _across(products, first + term, axes + 1)
            for i in range(_BLOCK):
                sines = _down(terms, axes + 1, i)
                pull = with_offset + _dot(with_waves, sines) - 2.0 * along[_at(first + term, i)]
                distance[i] += terms[_at(term, i)] * pull
        for term in range(count):
            for i in range(_BLOCK):
                new, old = terms[_at(term, i)], chosen[_at(term, i)]
                chosen[_at(term, i)] = new if distance[i] < least[i] else old
        for i in range(_BLOCK):
            families[i] = family if distance[i] < least[i] else families[i]
            least[i] = min(least[i], distance[i])


@inline_kernel
def _on_sheet(basis: Floats, family: int, terms: Floats, i: int, point: Floats) -> None:
    """point = m(p), for the terms in column i."""
    axes = basis.shape[1] - 1 - WAVES
    sines = _down(terms, axes + 1, i)
    for gene in range(len(point)):
        waves = (
            basis[family, axes + 1, gene],
            basis[family, axes + 2, gene],
            basis[family, axes + 3, gene],
            basis[family, axes + 4, gene],
        )
        point[gene] = basis[family, axes, gene] + _dot(sines, waves)
    for axis in range(axes):
        position = terms[_at(axis, i)]
        for gene in range(len(point)):
            point[gene] += position * basis[family, axis, gene]


@inline_kernel
def _triangle(x: float) -> float:
    """Of period 2, between −1 and 1, and rising through 0."""
    return 1.0 - 2.0 * abs(x - 0.5 - 2.0 * np.rint(0.5 * x - 0.25))


@kernel
def survey(
    solutions: Floats,
    pairs: Integers,
    angles: Floats,
    basis: Floats,
    frequencies: Floats,
    phases: Floats,
    stacked_bases: Floats,
    products: Floats,
    ripples: Floats,
    ripple_shifts: Floats,
    weights: Floats,
    bumps: float,
) -> tuple[Integers, Floats, Floats, Floats]:
    """Each solution's family, its descriptor, its cost g(r), and the first component of r."""
    count, genes = solutions.shape
    axes = frequencies.shape[1]
    padded = (count + _BLOCK - 1) // _BLOCK * _BLOCK
    families, descriptors = np.zeros(padded, np.int64), np.empty((count, axes))
    costs, firsts = np.zeros(padded), np.empty(count)
    block, point = np.zeros(_whole_tiles(genes) * _STRIDE), np.empty(genes)
    along = np.empty(max(len(stacked_bases), RIPPLES) * _STRIDE)
    terms = np.zeros(basis.shape[1] * _STRIDE)

    for start in range(0, count, _BLOCK):
        size = min(_BLOCK, count - start)
        for i in range(size):
            for gene in range(genes):
                block[_at(gene, i)] = 2.0 * solutions[np.uint64(start + i), gene] - 1.0
        _multiply(stacked_bases, block, along)
        _choose_families(along, products, frequencies, phases, families[start:], terms)
        for i in range(size):
            _on_sheet(basis, families[start + i], terms, i, point)
            for gene in range(genes):
                block[_at(gene, i)] -= point[gene]

        _multiply(ripples, block, along)
        for i in range(RIPPLES * _STRIDE):
            along[i] = _triangle(along[i])
        for axis in range(axes):
            for ripple in range(RIPPLES):
                shift = ripple_shifts[ripple, axis]
                for i in range(_BLOCK):
                    terms[_at(axis, i)] += shift * along[_at(ripple, i)]
            for i in range(size):
                descriptors[start + i, axis] = 0.5 + terms[_at(axis, i)]

        _rotate(block, pairs, angles)
        _add_costs(block, weights, bumps, costs[start:])
        for i in range(size):
            firsts[start + i] = block[i]
    return families[:count], descriptors, costs[:count], firsts


@kernel
def _rotate(block: Floats, pairs: Integers, angles: Floats) -> None:
    for turn in range(len(pairs)):
        a, b, cosine, sine = pairs[turn, 0], pairs[turn, 1], angles[turn, 0], angles[turn, 1]
        for i in range(_BLOCK):
            x, y = block[_at(a, i)], block[_at(b, i)]
            block[_at(a, i)], block[_at(b, i)] = cosine * x - sine * y, sine * x + cosine * y


@kernel
def _add_costs(residuals: Floats, weights: Floats, bumps: float, costs: Floats) -> None:
    genes = len(weights)
    for gene in range(genes):
        weight = weights[gene] / genes
        for i in range(_BLOCK):
            costs[i] += weight * (residuals[_at(gene, i)] * residuals[_at(gene, i)])
        if bumps:
            for i in range(_BLOCK):
                sine = sin_of_turns(2.5 * residuals[_at(gene, i)])
                costs[i] += 2.0 * bumps / genes * (sine * sine)  # 1 − cos 2a is 2 sin² a.


@kernel
def on_sheets(
    descriptors: Floats, families: Integers, basis: Floats, frequencies: Floats, phases: Floats
) -> Floats:
    """The solution of each of these families that has this descriptor and no residual."""
    solutions = np.empty((len(descriptors), basis.shape[2]))
    terms = np.zeros(basis.shape[1] * _STRIDE)
    for row, family in enumerate(families):
        for axis in range(descriptors.shape[1]):
            terms[_at(axis, 0)] = descriptors[row, axis] - 0.5
        _add_waves(terms, family, frequencies, phases)
        _on_sheet(basis, family, terms, 0, solutions[row])
        for gene in range(basis.shape[2]):
            solutions[row, gene] = 0.5 + 0.5 * solutions[row, gene]
    return solutions
