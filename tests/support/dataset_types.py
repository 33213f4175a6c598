"""Data types shared by the datasets, the methods and the metrics."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np


@dataclass
class Lesson:
    """The training image of one object."""

    label: str
    image: np.ndarray
    origin: tuple[float, float]  # the point of `image` whose detected position is evaluated
    symmetry_mask: np.ndarray | None = None  # for each integer angle in degrees, whether that rotation is a symmetry


@dataclass
class GroundTruth:
    """One object in a query image. `angle` and `scale` are None if they are not evaluated."""

    label: str
    x: float
    y: float
    tolerance: float  # maximum position error in pixels
    angle: float | None = None
    scale: float | None = None
    optional: bool = False  # neither a false negative if undetected nor a false positive if detected


@dataclass
class Query:
    image: np.ndarray
    ground_truths: list[GroundTruth]
    name: str = ""


@dataclass
class Dataset:
    """Lessons and query images. `options` are the keyword arguments of each query call."""

    task: Literal["recognize", "find"]
    lessons: list[Lesson]
    queries: list[Query]
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Detection:
    label: str
    matrix: np.ndarray  # 2x3, from lesson pixel coordinates to query pixel coordinates
    view_index: int = 0  # index among the lessons of `label`, in training order


class Method(Protocol):
    """Constructed as Method(lessons, thread_count, **dataset.options). The method names are those of `Dataset.task`."""

    def recognize(self, image: np.ndarray) -> Detection | None: ...

    def find(self, image: np.ndarray) -> list[Detection]: ...


def compute_view_indices(lessons: list[Lesson]) -> list[int]:
    """Return the `Detection.view_index` of each lesson: the number of earlier lessons with the same label."""
    view_counts: Counter[str] = Counter()
    view_indices = []
    for lesson in lessons:
        view_indices.append(view_counts[lesson.label])
        view_counts[lesson.label] += 1
    return view_indices
