"""Choosing the limits of one label from its true and false candidates.

Margins are measured in the logit of the score, which is linear in the logarithm of the matching cost.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from foveate.match import Match

DEFAULT_MIN_SCORE = 0.6
MIN_CANDIDATE_SCORE = 0.01
SAFE_MARGIN = 2.0
"""A margin that needs no change to the lesson."""
MIN_MARGIN_GAIN = 0.5
"""What a further limit or view must add to a smaller margin, unless it corrects an error."""

_MAX_SCORE = 0.9999
_MIN_MARGIN = 1.0  # a smaller one justifies a match filter, which may reject unseen objects
# A threshold leaves the default only as far as the examples need: by these logits beyond the nearest score.
_MAX_FALSE_CLEARANCE, _MAX_TRUE_CLEARANCE = 1.5, 1.0
_MIN_CLEARANCE = 0.3
_MIN_SAMPLE_COUNT = 3  # of true candidates, for a match filter or a scale range
_MIN_ANGLE_SAMPLE_COUNT = 8
# A bound lies beyond the extreme of n true values by a fixed slack, and by _EXTRAPOLATION / n of their range.
_EXTRAPOLATION = 3.0
_FILTER_SLACK, _LOG_SCALE_SLACK, _ANGLE_SLACK = 0.05, 0.1, 15.0
_DEFAULT_SCALE_RANGE = (0.4, 2.5)


class MatchFilter(NamedTuple):
    """A limit on a field of a match. `sign` is 1 for a minimum and -1 for a maximum."""

    field_name: str
    sign: int
    neutral_value: float

    def accepts_match(self, match: Match, limit: float) -> bool:
        return bool(self.sign * getattr(match, self.field_name) >= self.sign * limit)


MATCH_FILTERS = frozendict(
    min_correlation=MatchFilter("correlation", 1, -1),
    min_coverage=MatchFilter("coverage", 1, 0),
    max_clutter=MatchFilter("clutter", -1, 1),
)


@dataclass
class LabelSamples:
    """The candidates of one label in all examples."""

    true_matches: list[Match] = field(default_factory=list)
    false_matches: list[Match] = field(default_factory=list)
    rotated_matches: list[Match] = field(default_factory=list)  # on a true object, at a wrong angle
    missing_count: int = 0  # of the objects without a true candidate
    # Other scores that unseen objects may have, such as those of objects before they became views.
    held_out_scores: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class LimitChoice:
    """The limits to change, and the resulting errors. The margin lies between `false_score` and `true_score`."""

    limits: dict[str, Any]
    error_count: int
    false_score: float
    true_score: float

    @property
    def margin(self) -> float:
        return _to_logit(self.true_score) - _to_logit(self.false_score)

    @property
    def is_safe(self) -> bool:
        return self.error_count == 0 and self.margin >= SAFE_MARGIN

    def is_better_than(self, other: LimitChoice) -> bool:
        if self.error_count != other.error_count:
            return self.error_count < other.error_count
        return other.margin < SAFE_MARGIN and self.margin >= other.margin + MIN_MARGIN_GAIN


def choose_limits(samples: LabelSamples, limits: dict[str, Any], fixed_names: Collection[str]) -> LimitChoice:
    """Return the changes to `limits` that minimize the errors. The limits in `fixed_names` do not change."""
    samples = _classify_rotated_matches(samples)

    def evaluate_changes(changes: dict[str, Any]) -> LimitChoice:
        filters = {name: value for name, value in limits.items() if name in MATCH_FILTERS} | changes
        choice = _choose_threshold(_apply_limits(samples, filters), limits["min_score"], "min_score" in fixed_names)
        return replace(choice, limits=choice.limits | changes)

    changes: dict[str, Any] = {}
    best_choice = evaluate_changes(changes)
    proposals = {name: value for name, value in _propose_limits(samples, limits) if name not in fixed_names}
    while proposals and (best_choice.error_count or best_choice.margin < _MIN_MARGIN):
        choices = {name: evaluate_changes(changes | {name: value}) for name, value in proposals.items()}
        # A pose range is narrowed only to correct an error.
        improving_names = [
            name
            for name, choice in choices.items()
            if choice.is_better_than(best_choice)
            and (name in MATCH_FILTERS or choice.error_count < best_choice.error_count)
        ]
        if not improving_names:
            break
        name = min(improving_names, key=lambda name: (choices[name].error_count, -choices[name].margin))
        changes[name], best_choice = proposals.pop(name), choices[name]
    return best_choice


def _classify_rotated_matches(samples: LabelSamples) -> LabelSamples:
    """Count a wrong rotation as false only if it scores clearly less than the true ones.

    Otherwise the score cannot tell the rotations apart, and a threshold between them would reject unseen objects.
    """
    true_logits = [_to_logit(match.score) for match in samples.true_matches]
    max_logit = min(true_logits) - SAFE_MARGIN if len(true_logits) >= _MIN_SAMPLE_COUNT else -math.inf
    false_matches, held_out_scores = [*samples.false_matches], [*samples.held_out_scores]
    for match in samples.rotated_matches:
        if _to_logit(match.score) < max_logit:
            false_matches.append(match)
        else:
            held_out_scores.append(match.score)
    return replace(samples, false_matches=false_matches, held_out_scores=held_out_scores)


def _choose_threshold(samples: LabelSamples, current_threshold: float, is_fixed: bool) -> LimitChoice:
    """Put `min_score` in the middle of the widest of the gaps between scores that give the fewest errors."""
    true_scores = np.sort([match.score for match in samples.true_matches])
    false_scores = np.sort([match.score for match in samples.false_matches])
    bounds = np.unique(np.clip([0, *true_scores, *false_scores, 1], MIN_CANDIDATE_SCORE, _MAX_SCORE))
    thresholds = (bounds[:-1] + bounds[1:]) / 2
    error_counts = np.searchsorted(true_scores, thresholds) + len(false_scores)
    error_counts += samples.missing_count - np.searchsorted(false_scores, thresholds)
    if is_fixed:
        index = int(np.searchsorted(bounds[1:-1], current_threshold))
    else:
        index = int(np.lexsort((-np.diff([*map(_to_logit, bounds)]), error_counts))[0])
    choice = LimitChoice({}, int(error_counts[index]), float(bounds[index]), float(bounds[index + 1]))
    if is_fixed or (not len(true_scores) and current_threshold > choice.false_score):
        return choice
    low, high = _to_logit(choice.false_score), _to_logit(choice.true_score)
    high = min(high, max(min(map(_to_logit, samples.held_out_scores), default=high), low + 2 * _MIN_CLEARANCE))
    default_logit = _to_logit(DEFAULT_MIN_SCORE)
    min_logit = min(default_logit, high - _MAX_TRUE_CLEARANCE)
    logit = min(max((low + high) / 2, min_logit), max(default_logit, low + _MAX_FALSE_CLEARANCE))
    threshold = 1 / (1 + math.exp(-logit))
    tolerance = min(logit - low, high - logit) / 8
    roundings = (round(threshold, digit_count) for digit_count in range(2, 8))
    threshold = next((value for value in roundings if abs(_to_logit(value) - logit) < tolerance), threshold)
    return replace(choice, limits={} if threshold == current_threshold else {"min_score": threshold})


def _propose_limits(samples: LabelSamples, limits: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the tightest value of each limit that the true candidates justify."""
    matches = samples.true_matches
    for name, (field_name, sign, neutral_value) in MATCH_FILTERS.items():
        if len(matches) >= _MIN_SAMPLE_COUNT:
            low, _ = _extrapolate_range([sign * getattr(match, field_name) for match in matches], _FILTER_SLACK)
            yield name, sign * round(max(low, sign * neutral_value), 2)
        elif name in limits:
            yield name, neutral_value
    if len(matches) >= _MIN_SAMPLE_COUNT:
        log_range = _extrapolate_range([math.log(match.scale) for match in matches], _LOG_SCALE_SLACK)
        low, high = np.clip(np.exp(log_range).round(2), *limits.get("scale", _DEFAULT_SCALE_RANGE)).tolist()
        yield "scale", (low, high)
    has_free_angle = not {"angle", "angle_period"} & limits.keys() and all(match.symmetry for match in matches)
    if len(matches) >= _MIN_ANGLE_SAMPLE_COUNT and has_free_angle:
        center = matches[0].angle
        angles = [center + math.remainder(match.angle - center, 360 / match.symmetry) for match in matches]
        low, high = _extrapolate_range(angles, _ANGLE_SLACK)
        if high - low < 180:
            yield "angle", (math.floor(low), math.ceil(high))


def _extrapolate_range(values: list[float], slack: float) -> tuple[float, float]:
    extension = slack + _EXTRAPOLATION * (max(values) - min(values)) / len(values)
    return min(values) - extension, max(values) + extension


def _apply_limits(samples: LabelSamples, limits: dict[str, Any]) -> LabelSamples:
    def is_accepted(match: Match) -> bool:
        return all(_passes_limit(match, name, value) for name, value in limits.items())

    true_matches = [*filter(is_accepted, samples.true_matches)]
    return replace(
        samples,
        true_matches=true_matches,
        false_matches=[*filter(is_accepted, samples.false_matches)],
        missing_count=samples.missing_count + len(samples.true_matches) - len(true_matches),
    )


def _passes_limit(match: Match, name: str, value: Any) -> bool:
    if name in MATCH_FILTERS:
        return MATCH_FILTERS[name].accepts_match(match, value)
    low, high = value
    if name == "scale":
        return bool(low <= match.scale <= high)
    return match.symmetry == 0 or bool((match.angle - low) % (360 / match.symmetry) <= high - low)


def _to_logit(score: float) -> float:
    score = min(max(score, 1 - _MAX_SCORE), _MAX_SCORE)
    return math.log(score / (1 - score))
