"""Type aliases that several modules share."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type PathLike = str | os.PathLike[str]
type NumberSequence = Sequence[float] | NDArray[Any]
type FloatArray = NDArray[np.float64]
type FloatImage = NDArray[np.float32]

type Point = tuple[float, float]
"""(x, y)."""

type Box = tuple[int, int, int, int]
"""(x, y, width, height) in pixels."""

type PolygonSource = PathLike | Iterable[ArrayLike]
"""A list of polygons, a single polygon, or the path of a DXF or SVG file."""
