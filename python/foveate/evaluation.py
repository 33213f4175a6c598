"""The results of evaluating and of tuning a recognizer on annotated images."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

lazy from matplotlib.figure import Figure

from foveate._util.formatting import escape_unprintable, format_count
from foveate.match import Match
lazy from foveate.visualization.evaluation_figure import plot_evaluation

type ErrorKind = Literal["false negative", "false positive", "wrong label", "wrong angle"]


@dataclass(frozen=True)
class Misdetection:
    """One disagreement between a search and the annotations.

    Attributes
    ----------
    kind
        "false negative", "false positive", "wrong label" or "wrong angle".
    image_index, image_name
        The example.
    label, x, y
        The annotated object, or the match if it is a false positive.
    match
        The reported match; None for a false negative.
    reason
        The cause, in one line.
    """

    kind: ErrorKind
    image_index: int
    image_name: str
    label: str
    x: float
    y: float
    match: Match | None
    reason: str

    def __str__(self) -> str:
        subject = f"'{self.label}' at ({self.x:.0f}, {self.y:.0f})"
        return escape_unprintable(f"{self.image_name}: {self.kind}: {subject}: {self.reason}")


class LabelScores(NamedTuple):
    """The scores of a label's true and false candidates, including rejected ones, and its `min_score`."""

    true_scores: list[float]
    false_scores: list[float]
    min_score: float


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `Recognizer.evaluate_examples`. Print it for the errors, or plot it with `figure`.

    Attributes
    ----------
    true_positive_count
        The number of objects that were reported with their label, position and angle.
    errors
        Every error, by image. A wrong label or angle is one entry, and both a false negative and a false positive.
    position_error, angle_error
        The median over the true positives, in pixels and degrees; None if there is none, or no annotated angle.
    scores
        The scores of each label that has a candidate.
    """

    true_positive_count: int
    errors: list[Misdetection]
    position_error: float | None
    angle_error: float | None
    scores: dict[str, LabelScores]

    @property
    def false_negative_count(self) -> int:
        """The number of objects that were not reported correctly."""
        return sum(error.kind != "false positive" for error in self.errors)

    @property
    def false_positive_count(self) -> int:
        """The number of reported matches that are not correct."""
        return sum(error.kind != "false negative" for error in self.errors)

    @property
    def precision(self) -> float:
        """The fraction of the matches that are correct; 1 if there are none."""
        return self._compute_true_fraction(self.false_positive_count)

    @property
    def recall(self) -> float:
        """The fraction of the objects that were reported correctly; 1 if there are none."""
        return self._compute_true_fraction(self.false_negative_count)

    @property
    def f1(self) -> float:
        """The harmonic mean of `precision` and `recall`."""
        return self._compute_true_fraction((self.false_negative_count + self.false_positive_count) / 2)

    def summary(self) -> str:
        """Return the counts, the F1 score and the pose errors, in one line."""
        counts = {
            "true positive": self.true_positive_count,
            "false negative": self.false_negative_count,
            "false positive": self.false_positive_count,
        }
        text = ", ".join(format_count(count, noun) for noun, count in counts.items()) + f"; F1 {self.f1:.3f}"
        if self.position_error is not None:
            text += f"; median pose error {self.position_error:.2f} pixels"
        return text if self.angle_error is None else f"{text}, {self.angle_error:.2f} degrees"

    def figure(self) -> Figure:
        """Plot each label's true and false scores and its `min_score`, as a Matplotlib figure."""
        return plot_evaluation(self)

    def __repr__(self) -> str:
        return "\n  ".join([self.summary(), *map(str, self.errors)])

    def _compute_true_fraction(self, error_count: float) -> float:
        return self.true_positive_count / (self.true_positive_count + error_count) if error_count else 1.0


@dataclass(frozen=True, repr=False)
class TuningReport:
    """The result of `Recognizer.tune_parameters`: the evaluations `before` and `after`, and a line for each change."""

    before: Evaluation
    after: Evaluation
    changes: list[str]

    def __repr__(self) -> str:
        changes = [f"  {escape_unprintable(change)}" for change in self.changes or ["no changes"]]
        return "\n".join([f"before: {self.before.summary()}", *changes, f"after: {self.after!r}"])
