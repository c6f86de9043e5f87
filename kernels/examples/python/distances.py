"""The squared distance between each pair of points, in two ways."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


def by_differences(points: Matrix) -> Matrix:
    distances: Matrix = ((points[:, None] - points[None]) ** 2).sum(axis=2)
    return distances


def by_product(points: Matrix) -> Matrix:
    norms = (points**2).sum(axis=1)
    distances: Matrix = norms[:, None] + norms[None] - 2 * points @ points.T
    return distances


def make_inputs(N: int) -> tuple[Matrix]:
    return (np.random.default_rng().normal(size=(N, 32)),)
