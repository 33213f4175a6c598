"""Tuning a recognizer on annotated images.

Each step proposes at most one edit for each label, tries the edits on a copy of the recognizer, and keeps those that
help. The limits are chosen last, and the edits are repeated on the recognizer only if the examples confirm them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from foveate._operations.assignment import Assignment, LoadedExample, assign_matches
from foveate._operations.editing import update_label
from foveate._operations.evaluation import EvaluationBuilder, ExampleSearcher
from foveate._operations.lesson_refinement import Instance, average_instances, extract_view
from foveate._operations.limit_selection import DEFAULT_MIN_SCORE, LabelSamples, LimitChoice, choose_limits
from foveate._operations.state import RecognizerState
from foveate._options import LimitKeywords, SearchKeywords
from foveate.annotations import AnnotatedImage
from foveate.evaluation import Evaluation, TuningReport
from foveate.explanation import Candidate

_MAX_ADDED_VIEW_COUNT = 4  # for each label; every view slows the search
_MAX_WIDENING_COUNT = 3  # for each label
_MAX_EXPLAINED_COUNT = 10  # of objects, each of which takes several searches
_MIN_INSTANCE_COUNT, _MAX_INSTANCE_COUNT = 2, 32  # of the objects to average
_WIDENED_LIMIT_NAMES = ("scale", "angle", "polarity", "mirror")

type _ObjectKey = tuple[int, int]
"""The index of an example, and that of an object in it."""


@dataclass(frozen=True)
class _Edit:
    label: str
    description: str
    apply_edit: Callable[[RecognizerState], None]
    source_object: _ObjectKey | None = None  # of a further view
    source_score: float = 0  # of that object before the edit
    must_correct_error: bool = True  # otherwise a wider margin is enough
    replaces_lesson: bool = False


@dataclass(frozen=True)
class _Trial:
    """A copy of the recognizer after `edits`, its candidates in each example, and the best limits for them."""

    state: RecognizerState
    edits: list[_Edit]
    candidates: list[Assignment]
    choices: dict[str, LimitChoice]

    @property
    def error_count(self) -> int:
        return sum(choice.error_count for choice in self.choices.values())


def tune_parameters(
    state: RecognizerState,
    examples: Iterable[AnnotatedImage],
    keywords: SearchKeywords,
    *,
    average_lessons: bool,
    add_views: bool,
) -> TuningReport:
    searcher = ExampleSearcher(keywords)
    tuner = _Tuner(state, searcher, list(searcher.load_examples(state, examples)))
    initial_trial = tuner.trial
    before = tuner.evaluate_state(initial_trial.state, initial_trial.candidates)
    tuner.run_steps(tuner.propose_wider_limits, _MAX_WIDENING_COUNT)
    if average_lessons:
        for masks_varying_regions in (False, True):
            tuner.run_steps(partial(tuner.propose_average, masks_varying_regions=masks_varying_regions), 1)
    if add_views:
        tuner.run_steps(tuner.propose_view, _MAX_ADDED_VIEW_COUNT)

    # Limits other than the filters change the search itself, so the predicted errors need to be confirmed.
    for trial in (tuner.trial, initial_trial):
        limit_edits = [
            _make_limit_edit(label, choice.limits, _describe_margin(choice))
            for label, choice in trial.choices.items()
            if choice.limits
        ]
        after = tuner.evaluate_state(_apply_edits(trial.state, limit_edits), trial.candidates)
        if _count_errors(after) <= _count_errors(before) and after.f1 >= before.f1:
            edits = trial.edits + limit_edits
            for edit in edits:
                edit.apply_edit(state)
            return TuningReport(before, after, [f"'{edit.label}': {edit.description}" for edit in edits])
    return TuningReport(before, before, [])


class _Tuner:
    def __init__(self, state: RecognizerState, searcher: ExampleSearcher, examples: list[LoadedExample]) -> None:
        self._searcher, self._examples = searcher, examples
        self._explained_candidates: dict[_ObjectKey, Candidate | None] = {}
        self._tried_objects: set[_ObjectKey] = set()
        self.trial = self._run_trial(_apply_edits(state, []), [])

    def evaluate_state(self, state: RecognizerState, candidates: list[Assignment]) -> Evaluation:
        builder = EvaluationBuilder(state, self._searcher)
        for example, assignment in zip(self._examples, candidates, strict=True):
            builder.add_example(example, assignment)
        return builder.build_evaluation()

    def run_steps(self, propose_edit: Callable[[str], _Edit | None], max_step_count: int) -> None:
        self._tried_objects.clear()
        for _ in range(max_step_count):
            labels = [label for label, choice in self.trial.choices.items() if not choice.is_safe]
            edits = [edit for label in labels if (edit := propose_edit(label))]
            while edits := [*filter(self._is_applicable, edits)]:
                trial = self._run_trial(_apply_edits(self.trial.state, edits), self.trial.edits + edits)
                helpful_edits = [edit for edit in edits if self._is_helpful(edit, trial)]
                if len(helpful_edits) == len(edits):
                    self.trial = trial if trial.error_count <= self.trial.error_count else self.trial
                    break
                edits = helpful_edits

    def propose_wider_limits(self, label: str) -> _Edit | None:
        if not self.trial.choices[label].error_count or (key := self._pop_weakest_object(label)) is None:
            return None
        candidate = self._explain_object(key)
        if candidate is None or candidate.match.score < DEFAULT_MIN_SCORE:
            return None
        limits = {name: value for name, value in candidate.keywords.items() if name in _WIDENED_LIMIT_NAMES}
        if not limits or limits.keys() & self._searcher.fixed_limits.keys():
            return None
        current_limits = self._searcher.get_limits(self.trial.state, label)
        for name in limits.keys() & current_limits.keys() & {"scale", "angle"}:  # an earlier step may have widened it
            (low, high), (current_low, current_high) = limits[name], current_limits[name]
            limits[name] = min(low, current_low), max(high, current_high)
        return _make_limit_edit(label, limits, f"to include {self._describe_object(key)}")

    def propose_average(self, label: str, masks_varying_regions: bool) -> _Edit | None:
        instances = []
        for example, candidates in zip(self._examples, self.trial.candidates, strict=True):
            for index, match in (candidates.confused | candidates.correct).items():
                truth = example.objects[index]
                if truth.label == match.label == label:
                    correction = 0 if index in candidates.correct else (truth.angle or 0) - match.angle
                    instances.append(Instance(example.pixels, match, correction))
        view_count = sum(values[0] == label for values in self.trial.state.core.lessons())
        instances = instances[:: len(instances) // _MAX_INSTANCE_COUNT + 1]
        is_averaged = any(edit.label == label and edit.replaces_lesson for edit in self.trial.edits)
        if is_averaged or view_count > 1 or len(instances) < _MIN_INSTANCE_COUNT:
            return None
        if not masks_varying_regions and any(instance.angle_correction for instance in instances):
            return None  # a mean would keep the edges that cause the wrong angles
        if (view := average_instances(self.trial.state, instances, masks_varying_regions)) is None:
            return None
        description = f"averaged the lesson with {len(instances)} true objects"
        if masks_varying_regions and not view.mask.all():
            description += f", and masked the {1 - view.mask.mean():.0%} of it that varies among them"
        return _Edit(
            label, description, view.teach_view, must_correct_error=masks_varying_regions, replaces_lesson=True
        )

    def propose_view(self, label: str) -> _Edit | None:
        if (key := self._pop_weakest_object(label)) is None:
            return None
        match = self.trial.candidates[key[0]].correct.get(key[1])
        if match is None:
            candidate = self._explain_object(key)
            # A view has the pose of its lesson, so it cannot make up for a limit on the pose.
            if candidate is None or candidate.keywords.keys() & _WIDENED_LIMIT_NAMES:
                return None
            match = candidate.match
        view = extract_view(self.trial.state, Instance(self._examples[key[0]].pixels, match))
        description = f"added a view from {self._describe_object(key)}, which scored {match.score:.3f}"
        return _Edit(label, description, view.teach_view, key, match.score, must_correct_error=False)

    def _run_trial(self, state: RecognizerState, edits: list[_Edit]) -> _Trial:
        candidates = [self._searcher.assign_candidates(state, example) for example in self._examples]
        samples = defaultdict[str, LabelSamples](LabelSamples)
        for edit in edits:
            if edit.source_object is not None:
                samples[edit.label].held_out_scores.append(edit.source_score)
        for example, assignment in zip(self._examples, candidates, strict=True):
            for index, truth in enumerate(example.objects):
                if match := assignment.correct.get(index):
                    samples[truth.label].true_matches.append(match)
                    continue
                samples[truth.label].missing_count += 1
                if match := assignment.confused.get(index):
                    label_samples = samples[match.label]
                    is_rotated = match.label == truth.label
                    (label_samples.rotated_matches if is_rotated else label_samples.false_matches).append(match)
            for match in assignment.spurious:
                samples[match.label].false_matches.append(match)
        choices = {
            label: choose_limits(samples[label], self._searcher.get_limits(state, label), self._searcher.fixed_limits)
            for label in state.core.labels()
            if label in samples
        }
        return _Trial(state, edits, candidates, choices)

    def _is_applicable(self, edit: _Edit) -> bool:
        with suppress(ValueError):
            _apply_edits(self.trial.state, [edit])
            return True
        return False

    def _is_helpful(self, edit: _Edit, trial: _Trial) -> bool:
        choice, previous_choice = trial.choices[edit.label], self.trial.choices[edit.label]
        if edit.must_correct_error:
            return choice.error_count < previous_choice.error_count
        return choice.is_better_than(previous_choice)

    def _pop_weakest_object(self, label: str) -> _ObjectKey | None:
        """Return the untried object with the lowest score, if it is an error or bounds the margin."""
        scores = {
            (example.index, index): match.score if (match := candidates.correct.get(index)) else 0
            for example, candidates in zip(self._examples, self.trial.candidates, strict=True)
            for index, truth in enumerate(example.objects)
            if truth.label == label and (example.index, index) not in self._tried_objects
        }
        key = min(scores, key=scores.__getitem__, default=None)
        if key is None or scores[key] > self.trial.choices[label].true_score:
            return None
        self._tried_objects.add(key)
        return key

    def _explain_object(self, key: _ObjectKey) -> Candidate | None:
        """Return the best correct candidate for an object, at any pose and with wider limits."""
        if key not in self._explained_candidates and len(self._explained_candidates) < _MAX_EXPLAINED_COUNT:
            example, index = self._examples[key[0]], key[1]
            candidates = self._searcher.explain_object(self.trial.state, example, example.objects[index]).candidates
            match = assign_matches(example, [candidate.match for candidate in candidates]).correct.get(index)
            self._explained_candidates[key] = next((other for other in candidates if other.match is match), None)
        return self._explained_candidates.get(key)

    def _describe_object(self, key: _ObjectKey) -> str:
        example = self._examples[key[0]]
        truth = example.objects[key[1]]
        return f"the object at ({truth.x:.0f}, {truth.y:.0f}) of {example.name}"


def _apply_edits(state: RecognizerState, edits: list[_Edit]) -> RecognizerState:
    """Return an edited copy of `state`."""
    edited_state = RecognizerState(state.core.copy())
    for edit in edits:
        edit.apply_edit(edited_state)
    return edited_state


def _make_limit_edit(label: str, limits: dict[str, Any], reason: str) -> _Edit:
    settings = ", ".join(f"{name}={value!r}" for name, value in limits.items())
    return _Edit(
        label, f"set {settings}, {reason}", partial(update_label, label=label, limits=cast("LimitKeywords", limits))
    )


def _describe_margin(choice: LimitChoice) -> str:
    return f"in the margin between the scores {choice.false_score:.4g} and {choice.true_score:.4g}"


def _count_errors(evaluation: Evaluation) -> int:
    return evaluation.false_negative_count + evaluation.false_positive_count
