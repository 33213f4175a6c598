"""The methods that the benchmarks compare, each with its default settings."""

from typing import Any

import foveate
import numpy as np
from support.dataset_types import Detection, Lesson

from benchmarks.baselines.fourier_mellin import MellinBaseline
from benchmarks.baselines.keypoints import OrbBaseline, SiftBaseline


def make_recognizer(lessons: list[Lesson], thread_count: int = 1) -> foveate.Recognizer:
    recognizer = foveate.Recognizer(thread_count)
    for lesson in lessons:
        recognizer.teach(lesson.label, lesson.image)
    recognizer.recognize(lessons[0].image)  # includes the lazy training of the index in the teaching time
    return recognizer


class RecognizerAdapter:
    def __init__(self, lessons: list[Lesson], thread_count: int, **options: Any) -> None:
        self.recognizer, self.options = make_recognizer(lessons, thread_count), options

    def recognize(self, image: np.ndarray) -> Detection | None:
        match = self.recognizer.recognize(image, **self.options)
        return None if match is None else Detection(match.label, match.matrix, match.view)

    def find(self, image: np.ndarray) -> list[Detection]:
        return [
            Detection(match.label, match.matrix, match.view) for match in self.recognizer.find(image, **self.options)
        ]


METHODS = {"foveate": RecognizerAdapter, "mellin": MellinBaseline, "orb": OrbBaseline, "sift": SiftBaseline}
