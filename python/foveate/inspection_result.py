"""The results of a label's checks on one match."""

from dataclasses import dataclass, field
from typing import NamedTuple

lazy from PIL import Image

from foveate._util.type_aliases import FloatArray
from foveate.checks import Check, ValueLimits
from foveate.io.images import ImageLike
from foveate.match import Match
lazy from foveate.visualization.inspection_figure import draw_inspection


class CheckInfo(NamedTuple):
    """A check of a label. Its geometry refers to `view`, which is None if that lesson has been removed or replaced."""

    name: str
    view: int | None
    check: Check


@dataclass(frozen=True, eq=False)
class CheckResult:
    """The result of one check.

    Attributes
    ----------
    value
        NaN if it cannot be measured, which fails.
    polylines
        Nx2 arrays in the searched image: the measured geometry, or the box of each defect. For a gauge whose value is
        NaN, the given geometry.
    """

    name: str
    value: float
    limits: ValueLimits
    passed: bool
    polylines: list[FloatArray] = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, eq=False, repr=False)
class InspectionResult:
    """The result of `Recognizer.inspect_match`. It is true if every check passed."""

    match: Match
    passed: bool
    checks: list[CheckResult]

    @property
    def failures(self) -> list[str]:
        """The names of the checks that failed, in the order in which they were added."""
        return [check.name for check in self.checks if not check.passed]

    @property
    def values(self) -> dict[str, float]:
        """The value of each check, by name."""
        return {check.name: check.value for check in self.checks}

    def draw(self, image: ImageLike) -> Image.Image:
        """Draw the contour, the measurements and the verdict on a copy of `image`, in which the match was found."""
        return draw_inspection(image, [self])

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        values = ", ".join(f"{check.name}={check.value:.6g}{' (failed)' * (not check)}" for check in self.checks)
        return f"<foveate.InspectionResult of {self.match.label!r}: {values}>"
