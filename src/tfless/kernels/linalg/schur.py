"""The eigenvalues and eigenvectors of a real matrix, by Francis's double-shift QR algorithm.

LAPACK would be faster, but finds the values in another order, and the vectors with other signs. These steps
and shifts are EISPACK's (Martin, Peters and Wilkinson, 1970), which TensorFlow's library follows too.
"""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT64, Array
from tfless.resources.runs import current_run

_MOST_STEPS_A_ROW = 40
_STEPS_BETWEEN_ODD_SHIFTS = 16


def _reflect(form: Array, basis: Array, start: int, column: Array) -> None:
    """Change the basis by the reflection that zeroes all of `column` but its top, in the row `start`."""
    if not column[1:].any():
        return
    normal = column.copy()
    normal[0] += np.linalg.norm(column) * (1 if column[0] >= 0 else -1)
    scaled, span = normal * (2 / (normal @ normal)), slice(start, start + len(column))
    form[span] -= scaled[:, None] * (normal @ form[span])
    for matrix in (form, basis):
        matrix[:, span] -= (matrix[:, span] @ normal)[:, None] * scaled


def _clear_below(form: Array, basis: Array, column: int, stop: int) -> None:
    """Zero a column below its subdiagonal entry, down to the row `stop`."""
    _reflect(form, basis, column + 1, form[column + 1 : stop, column])
    form[column + 2 : stop, column] = 0


def _split_pair(form: Array, basis: Array, row: int) -> None:
    """Make the 2 by 2 block that starts at `row` triangular, if its eigenvalues are real."""
    span = slice(row, row + 2)
    (a, b), (c, d) = form[span, span]
    half = (a - d) / 2
    if (discriminant := half * half + b * c) < 0:
        return
    lead = half + np.sqrt(discriminant) * (1 if half >= 0 else -1)
    rotation = np.array([[lead, -c], [c, lead]]) / np.hypot(lead, c)
    form[span] = rotation.T @ form[span]
    for matrix in (form, basis):
        matrix[:, span] = matrix[:, span] @ rotation
    form[row + 1, row] = 0


def _shifts(form: Array, last: int, attempt: int) -> tuple[float, float]:
    """The sum and the product of the two shifts. Now and then they are odd ones, which break a cycle."""
    (a, b), (c, d) = form[last - 1 : last + 1, last - 1 : last + 1]
    if not attempt or attempt % _STEPS_BETWEEN_ODD_SHIFTS:
        return a + d, a * d - b * c
    size = abs(c) + abs(form[last - 1, last - 2])
    centre = d + 0.75 * size
    return 2 * centre, centre * centre + 0.4375 * size * size


def _step(form: Array, basis: Array, first: int, last: int, attempt: int, precision: float) -> None:
    """Chase a bulge down the rows from `first` to `last`, or from a later row if that disturbs nothing."""
    total, product = _shifts(form, last, attempt)
    for start in range(last - 2, first - 1, -1):
        (a, b), (c, d), (_, e) = form[start : start + 3, start : start + 2]
        column = np.array([(a * a - total * a + product) / c + b, a + d - total, e])
        if start == first:
            break
        spill = form[start, start - 1] * (abs(column[1]) + abs(column[2]))
        if abs(spill) < precision * column[0] * abs(form.diagonal()[start - 1 : start + 2]).sum():
            break
    _reflect(form, basis, start, column)
    if start > first:
        form[start + 1 : start + 3, start - 1] = 0
    for place in range(start, last - 1):
        _clear_below(form, basis, place, min(place + 4, last + 1))


def real_schur(matrix: Array) -> tuple[Array, Array]:
    """`form` and `basis`, with `matrix = basis @ form @ basis.T`.

    The form is upper triangular, but for a 2 by 2 block for each pair of complex eigenvalues.
    """
    size, precision = len(matrix), float(np.finfo(matrix.dtype).eps)
    scale = float(abs(matrix).max()) or 1.0
    form, basis = matrix.astype(FLOAT64) / scale, np.eye(size)
    for column in range(size - 2):
        _clear_below(form, basis, column, size)
    negligible = abs(form).sum() * precision**2
    last, attempt, steps = size - 1, 0, 0
    while last > 0:
        current_run().check()
        diagonal = abs(form.diagonal()[: last + 1])
        bounds = np.maximum((diagonal[:-1] + diagonal[1:]) * precision, negligible)
        first = int(np.flatnonzero(abs(form.diagonal(-1)[:last]) <= bounds).max(initial=-1)) + 1
        if first < last - 1:
            if steps > _MOST_STEPS_A_ROW * size:
                raise InvalidArgumentError("the eigenvalues did not converge")
            _step(form, basis, first, last, attempt, precision)
            attempt, steps = attempt + 1, steps + 1
            continue
        if first:
            form[first, first - 1] = 0
        if first < last:
            _split_pair(form, basis, first)
        last, attempt = first - 1, 0
    return form * scale, basis


def eigenvalues(form: Array) -> Array:
    """Of a conjugate pair, the one with the positive imaginary part comes first."""
    values = form.diagonal().astype(np.complex128)
    for row in np.flatnonzero(form.diagonal(-1)):
        (a, b), (c, d) = form[row : row + 2, row : row + 2]
        value = complex((a + d) / 2, np.sqrt(abs((a - d) ** 2 / 4 + b * c)))
        values[row : row + 2] = value, value.conjugate()
    return values


def eigenvectors(form: Array, basis: Array) -> Array:
    """The columns have length one. They are found by substitution, a row or a pair of rows at a time."""
    size, values = len(form), eigenvalues(form)
    least_pivot = np.finfo(FLOAT64).eps * abs(form).sum() or 1
    vectors = np.eye(size, dtype=np.complex128)
    stop = size
    while stop:
        current_run().check()
        later = slice(stop, size)
        is_pair = stop > 1 and form[stop - 1, stop - 2] != 0
        rows = slice(stop - 2 if is_pair else stop - 1, stop)
        rest = -form[rows, later] @ vectors[later, later]
        if is_pair:
            (a, b), (c, d) = form[rows, rows]
            vector = 1j * np.array([(values[rows.start] - d) / c, 1])
            vectors[rows, rows] = np.stack([vector, vector.conj()], axis=1)
            upper, lower = a - values[later], d - values[later]
            rest = np.stack([lower * rest[0] - b * rest[1], upper * rest[1] - c * rest[0]])
            pivots = upper * lower - b * c
        else:
            pivots = form[rows.start, rows.start] - values[later]
        vectors[rows, later] = rest / np.where(pivots == 0, least_pivot, pivots)
        vectors[:, later] /= abs(vectors[:, later]).max(axis=0)  # so that nothing overflows
        stop = rows.start
    vectors = basis @ vectors
    return vectors / np.linalg.norm(vectors, axis=0)
