"""Comparing searches with annotated images."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np

from foveate._operations.assignment import (
    Assignment,
    LoadedExample,
    assign_matches,
    compute_angle_error,
    compute_position_error,
    contains_point,
)
from foveate._operations.inspection import explain_search
from foveate._operations.limit_selection import DEFAULT_MIN_SCORE, MATCH_FILTERS, MIN_CANDIDATE_SCORE
from foveate._operations.search import find_matches
from foveate._operations.state import RecognizerState
from foveate._options import SearchKeywords, from_core_limits, to_core_options
from foveate._util.validation import format_argument_error
from foveate.annotations import AnnotatedImage, AnnotatedObject
from foveate.evaluation import ErrorKind, Evaluation, LabelScores, Misdetection
from foveate.explanation import Explanation
from foveate.io.images import to_pixel_array
from foveate.match import Match

_MAX_EXPLAINED_COUNT = 5  # of false negatives without a candidate, each of which takes several searches


class ExampleSearcher:
    """Searches examples with the keywords of the caller."""

    def __init__(self, keywords: SearchKeywords) -> None:
        self.options = to_core_options(keywords)
        self.fixed_limits = from_core_limits(self.options.limits)
        relaxed_keywords = {name: match_filter.neutral_value for name, match_filter in MATCH_FILTERS.items()}
        relaxed_keywords["min_score"] = min(MIN_CANDIDATE_SCORE, self.fixed_limits.get("min_score", 1))
        # `labels` may be an iterator, which the first conversion has consumed.
        overrides = {**relaxed_keywords, "labels": self.options.labels, "max_matches": None}
        self._relaxed_options = to_core_options(cast("SearchKeywords", {**keywords, **overrides}))

    def load_examples(self, state: RecognizerState, examples: Iterable[AnnotatedImage]) -> Iterator[LoadedExample]:
        """Validate all `examples` at once, and read their images lazily."""
        expected = "a list of one or more AnnotatedImage"
        elements = list(examples) if isinstance(examples, Iterable) else []
        if not all(isinstance(example, AnnotatedImage) for example in elements) or not isinstance(examples, Iterable):
            raise TypeError(format_argument_error("examples", examples, expected))
        if not elements:
            raise ValueError(format_argument_error("examples", elements, expected))
        annotated_labels = {truth.label for example in elements for truth in example.objects}
        if unknown_labels := sorted(filter(self._is_requested, annotated_labels - {*state.core.labels()})):
            raise ValueError(
                f"the annotated label {unknown_labels[0]!r} has not been taught; correct the annotation, or pass "
                "labels to select the labels to use"
            )
        return (self._load_example(index, example) for index, example in enumerate(elements))

    def assign_matches(self, state: RecognizerState, example: LoadedExample) -> Assignment:
        return assign_matches(example, find_matches(state, example.pixels, self.options))

    def assign_candidates(self, state: RecognizerState, example: LoadedExample) -> Assignment:
        """Search without `min_score` and the match filters, which only remove matches from this result."""
        return assign_matches(example, find_matches(state, example.pixels, self._relaxed_options))

    def explain_object(self, state: RecognizerState, example: LoadedExample, truth: AnnotatedObject) -> Explanation:
        height, width = example.pixels.shape[:2]
        position = np.clip((truth.x, truth.y), 0, (width - 1, height - 1))
        return explain_search(state, example.pixels, self.options, True, position)

    def get_limits(self, state: RecognizerState, label: str) -> dict[str, Any]:
        """Return the limits that apply to `label` in these searches; always `min_score`."""
        return {"min_score": DEFAULT_MIN_SCORE} | from_core_limits(state.core.label_limits(label)) | self.fixed_limits

    def _is_requested(self, label: str) -> bool:
        return self.options.labels is None or label in self.options.labels

    def _load_example(self, index: int, example: AnnotatedImage) -> LoadedExample:
        objects, ignored_points = [], [*example.ignore]
        for truth in example.objects:
            if not all(contains_point(roi, truth.x, truth.y) for roi in (example.roi, self.options.roi)):
                ignored_points.append((truth.x, truth.y))
            elif self._is_requested(truth.label):
                objects.append(truth)
        pixels = example.image if isinstance(example.image, np.ma.MaskedArray) else to_pixel_array(example.image)
        return LoadedExample(index, example.name or f"image {index}", pixels, objects, example.roi, ignored_points)


def evaluate_examples(
    state: RecognizerState, examples: Iterable[AnnotatedImage], keywords: SearchKeywords
) -> Evaluation:
    searcher = ExampleSearcher(keywords)
    builder = EvaluationBuilder(state, searcher)
    for example in searcher.load_examples(state, examples):
        builder.add_example(example, searcher.assign_candidates(state, example))
    return builder.build_evaluation()


class EvaluationBuilder:
    """Accumulates the results of the examples, so that only one image needs to be in memory."""

    def __init__(self, state: RecognizerState, searcher: ExampleSearcher) -> None:
        self._state, self._searcher = state, searcher
        self._errors: list[Misdetection] = []
        self._position_errors: list[float] = []
        self._angle_errors: list[float] = []
        self._true_scores = defaultdict[str, list[float]](list)
        self._false_scores = defaultdict[str, list[float]](list)
        self._explained_count = 0

    def add_example(self, example: LoadedExample, candidates: Assignment) -> None:
        """Search `example`. `candidates` is its result from `assign_candidates`."""
        reported = self._searcher.assign_matches(self._state, example)

        def add_error(kind: ErrorKind, subject: AnnotatedObject | Match, match: Match | None, reason: str) -> None:
            location = example.index, example.name, subject.label, subject.x, subject.y
            self._errors.append(Misdetection(kind, *location, match, reason))

        for index, truth in enumerate(example.objects):
            if match := reported.correct.get(index):
                self._position_errors.append(compute_position_error(example, match, truth))
                if (angle_error := compute_angle_error(match, truth)) is not None:
                    self._angle_errors.append(angle_error)
            elif (match := reported.confused.get(index)) is None:
                add_error("false negative", truth, None, self._explain_false_negative(example, index, candidates))
            elif match.label == truth.label:
                add_error(
                    "wrong angle", truth, match, f"reported at {match.angle:z.1f} degrees, not {truth.angle:z.1f}"
                )
            else:
                add_error("wrong label", truth, match, f"reported as '{match.label}' with score {match.score:.3f}")
        for match in reported.spurious:
            add_error("false positive", match, match, f"score {match.score:.3f}, but no such object is annotated there")
        for match in candidates.correct.values():
            self._true_scores[match.label].append(match.score)
        for match in [*candidates.confused.values(), *candidates.spurious]:
            self._false_scores[match.label].append(match.score)

    def build_evaluation(self) -> Evaluation:
        scores = {
            label: LabelScores(
                self._true_scores[label],
                self._false_scores[label],
                self._searcher.get_limits(self._state, label)["min_score"],
            )
            for label in self._state.core.labels()
            if label in self._true_scores or label in self._false_scores
        }
        position_error = statistics.median(self._position_errors) if self._position_errors else None
        angle_error = statistics.median(self._angle_errors) if self._angle_errors else None
        return Evaluation(len(self._position_errors), self._errors, position_error, angle_error, scores)

    def _explain_false_negative(self, example: LoadedExample, index: int, candidates: Assignment) -> str:
        if match := candidates.correct.get(index):
            limits = self._searcher.get_limits(self._state, match.label)
            if match.score < limits["min_score"]:
                return f"score {match.score:.3f} is below min_score {limits['min_score']:g}"
            for name, match_filter in MATCH_FILTERS.items():
                if name in limits and not match_filter.accepts_match(match, limits[name]):
                    value = getattr(match, match_filter.field_name)
                    return f"{match_filter.field_name} {value:.3f} violates {name} {limits[name]:g}"
        if match := candidates.confused.get(index):
            return f"the best candidate is '{match.label}' at {match.angle:z.1f} degrees, with score {match.score:.3f}"
        if self._explained_count == _MAX_EXPLAINED_COUNT:
            return "no candidate within the limits; explain this position for details"
        self._explained_count += 1
        truth = example.objects[index]
        explanation = self._searcher.explain_object(self._state, example, truth)
        near_misses = (str(candidate) for candidate in explanation.near_misses if candidate.match.label == truth.label)
        return next(near_misses, explanation.position_summary)
