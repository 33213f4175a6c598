"""The candidates that a search scored, and the reasons for rejecting them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from matplotlib.figure import Figure

from foveate._options import from_core_limits
from foveate._util.formatting import escape_unprintable, format_count
from foveate._util.type_aliases import FloatImage
from foveate.match import EdgePointsByLesson, Match, Matches, from_core_match
lazy from foveate.visualization.explanation_figure import plot_explanation
lazy from foveate.visualization.panels import render_figure


@dataclass(frozen=True, eq=False)
class Fixation:
    """A keypoint, its log-polar descriptor, and the lessons that the descriptor retrieves.

    Attributes
    ----------
    x, y, radius
        The center and the outer radius of the descriptor, in pixels.
    contrast
        The approximate intensity step of the keypoint's edges, on a scale of 0 to 255.
    kind
        "bright" or "dark" for an intensity blob (a hole, an end, a corner); "whole" for a blob of edge energy with
        uniform surroundings.
    promise
        The gradient similarity of the best pose hypothesis from this keypoint, 0 to 1; 0 if it yields none.
    recalled
        (label, view, weight) of the lessons with the most similar descriptors, by descending weight. The weight is the
        cosine similarity.
    glance, spectrum
        The descriptor. Three blocks of rows hold the radial gradients, the tangential gradients and the gradient
        magnitudes, each from the innermost ring outward. `glance` has a column for each angular bin, and `spectrum`
        one for the magnitude of each angular harmonic.
    """

    x: float
    y: float
    radius: float
    contrast: float
    kind: str
    promise: float
    recalled: list[tuple[str, int, float]] = field(repr=False)
    glance: FloatImage = field(repr=False)
    spectrum: FloatImage = field(repr=False)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One lesson at one pose, refined and scored.

    Attributes
    ----------
    match
        The label, pose and score.
    explained
        The length of the lesson's edges that were matched, in pixels.
    evidence
        The measurements from which the score is computed. Their names may change between versions.
    accepted
        Whether `find` reports it.
    near_miss
        Whether it is the best rejected candidate at its position.
    wider
        Whether only a search with wider limits than the requested ones found it.
    reason
        Why it was rejected; empty if it was accepted.
    keywords
        The keywords with which `find` would report it; empty if a better match suppressed it.
    """

    match: Match
    explained: float
    evidence: dict[str, float] = field(repr=False)
    accepted: bool
    near_miss: bool
    wider: bool
    reason: str
    keywords: dict[str, Any]

    def __str__(self) -> str:
        return self.format_line(", ".join(f"{name}={value!r}" for name, value in self.keywords.items()))

    def format_line(self, suggestion: str) -> str:
        """Describe the candidate in one line, which ends with "Try `suggestion`" unless `suggestion` is empty."""
        match = self.match
        subject = f"'{match.label}' at ({match.x:.0f}, {match.y:.0f}), score {match.score:.2f}"
        return escape_unprintable(f"{subject}: {self.reason or 'found'}" + f". Try {suggestion}" * bool(suggestion))


class StepStatistics(NamedTuple):
    """The number of items that one step of a search received and produced, and its wall-clock time."""

    input_count: int
    output_count: int
    seconds: float


class SearchStatistics(NamedTuple):
    """The work of each step of the search with the requested limits and `fit="similarity"`. Print it for a table.

    The grayscale and chroma channels are summed. The times exclude reading the image and the final refinement of the
    matches.

    Attributes
    ----------
    propose
        From queries (keypoints, and candidates tried for similar lessons) to pose hypotheses.
    refine
        From hypotheses to those that pass the coarse refinement.
    score
        From those, through the fine refinement, to scored candidates.
    reidentify
        From preliminary selections to further candidates. It runs only with `polarity="ignore"`.
    select
        From all candidates to the selected ones, before `labels` and `max_matches` apply.
    """

    propose: StepStatistics
    refine: StepStatistics
    score: StepStatistics
    reidentify: StepStatistics
    select: StepStatistics

    def __str__(self) -> str:
        rows = (
            f"{name:<10}{step.input_count:>9}{step.output_count:>9}{1000 * step.seconds:>10.2f}"
            for name, step in self._asdict().items()
        )
        return "\n".join([f"{'step':<10}{'input':>9}{'output':>9}{'ms':>10}", *rows])


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of `Recognizer.explain`. Print it for the rejection reasons, or plot it with `figure`.

    Attributes
    ----------
    image
        The searched image.
    matches
        The matches, as `find` reports them.
    fixations
        The strongest keypoints of each scale that the search covers, coarse to fine. They include keypoints that the
        search skips because they lie on a match.
    candidates
        Every candidate that was scored, by descending score.
    statistics
        The item counts and the time of each step of the search.
    position_summary
        With `at`, one line on what is at that position; otherwise empty.
    """

    image: NDArray[Any]
    matches: Matches
    fixations: list[Fixation]
    candidates: list[Candidate]
    statistics: SearchStatistics
    position_summary: str = ""

    @property
    def near_misses(self) -> list[Candidate]:
        """The best rejected candidate at each position, by descending score."""
        return [candidate for candidate in self.candidates if candidate.near_miss]

    @property
    def focus(self) -> Fixation | None:
        """The keypoint that is most relevant to the first near miss, or to the first match if there is no near miss."""
        subject = next(iter([*(candidate.match for candidate in self.near_misses), *self.matches]), None)
        if subject is None:
            return max(self.fixations, key=lambda keypoint: keypoint.contrast * keypoint.radius, default=None)
        center, radius = subject.corners.mean(axis=0), np.hypot(*(subject.corners[0] - subject.corners[2])) / 2

        def compute_relevance(keypoint: Fixation) -> tuple[bool, bool, float]:
            is_on_subject = np.hypot(keypoint.x - center[0], keypoint.y - center[1]) < radius
            has_similar_scale = radius / 3 < keypoint.radius < 3 * radius
            weights = [weight for label, _, weight in keypoint.recalled if label == subject.label]
            return bool(is_on_subject), bool(has_similar_scale), max(weights, default=-1)

        return max(self.fixations, key=compute_relevance, default=None)

    @property
    def recall_weights(self) -> list[tuple[str, int, float]]:
        """(label, view, weight) of the lessons that the descriptor at `focus` retrieves."""
        focus = self.focus
        return [] if focus is None else focus.recalled

    def figure(self) -> Figure:
        """Plot the explanation as a Matplotlib figure; `figure().savefig("why.png")` writes it."""
        return plot_explanation(self, str)

    def summary(self) -> str:
        """Return the number of matches and of near misses, and `position_summary`, in one line."""
        counts = f"{format_count(len(self.matches), 'match')}, {format_count(len(self.near_misses), 'near miss')}"
        return f"{counts}; {escape_unprintable(self.position_summary)}" if self.position_summary else counts

    def __repr__(self) -> str:
        return "\n  ".join([self.summary(), *map(str, self.near_misses)])

    def _repr_png_(self) -> bytes | None:
        return render_figure(self.figure())._repr_png_()


def from_core_explanation(image: NDArray[Any], values: tuple[Any, ...], edge_points: EdgePointsByLesson) -> Explanation:
    matches, fixations, candidates, steps, position_summary = values
    return Explanation(
        image,
        Matches(from_core_match(match, edge_points) for match in matches),
        [Fixation(*fixation) for fixation in fixations],
        [_from_core_candidate(candidate, edge_points) for candidate in candidates],
        SearchStatistics(*(StepStatistics(*step) for step in steps)),
        position_summary,
    )


def _from_core_candidate(values: tuple[Any, ...], edge_points: EdgePointsByLesson) -> Candidate:
    core_match, explained, evidence, accepted, near_miss, wider, reason, *remedies = values
    limits_to_set, keywords_to_clear, needs_exhaustive_search = remedies
    match = from_core_match(core_match, edge_points)
    keywords = from_core_limits(limits_to_set) | dict.fromkeys(keywords_to_clear)
    if needs_exhaustive_search:
        keywords["search"] = "exhaustive"
    return Candidate(match, explained, evidence, accepted, near_miss, wider, reason, keywords)
