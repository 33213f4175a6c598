"""The checks of `Recognizer.add_check`.

Geometry is in pixels of the lesson image. Values and limits are in pixels of the searched image, or in world units with
a plane. `limits` is (low, high), inclusive, with None for an open end. An unmeasurable value is NaN and fails.
"""

from dataclasses import KW_ONLY, dataclass

from foveate._util.type_aliases import NumberSequence, Point
from foveate.io.images import ImageLike

type RegionLike = NumberSequence | ImageLike
"""(x, y, width, height) in the lesson image, or a mask of its size that is nonzero within the region."""

type ValueLimits = tuple[float | None, float | None]


@dataclass(frozen=True)
class CaliperGauge:
    """Measures the distance between the outermost two edges along the segment from `start` to `end`.

    Attributes
    ----------
    width
        Of the band around the segment that is averaged.
    min_contrast
        Of an edge, as a fraction of the contrast of the object's typical edge in the same image.
    """

    start: Point
    end: Point
    limits: ValueLimits | None = None
    _: KW_ONLY
    width: float = 5.0
    min_contrast: float = 0.25


@dataclass(frozen=True)
class CircleGauge:
    """Fits a circle to the edge near the given one, and measures its diameter. Up to half of the edge may be damaged.

    Attributes
    ----------
    search_range
        The maximum distance of the edge from the given circle. Default: 3 % of the object's radius, and at least 6.
    min_contrast
        As in `CaliperGauge`.
    arc
        The measured part: (start, end) in degrees counter-clockwise from the x axis.
    """

    center: Point
    diameter: float
    limits: ValueLimits | None = None
    _: KW_ONLY
    search_range: float | None = None
    min_contrast: float = 0.25
    arc: tuple[float, float] = (0.0, 360.0)


@dataclass(frozen=True)
class LineGauge:
    """Fits a line to the edge near a segment, and measures its straightness: the width of the band that contains it.

    Attributes
    ----------
    search_range, min_contrast
        As in `CircleGauge`.
    """

    start: Point
    end: Point
    limits: ValueLimits | None = None
    _: KW_ONLY
    search_range: float | None = None
    min_contrast: float = 0.25


@dataclass(frozen=True)
class AngleGauge:
    """Measures the angle between two fitted lines, each directed from `start` to `end`, in degrees from 0 to 180."""

    first: LineGauge
    second: LineGauge
    limits: ValueLimits | None = None


@dataclass(frozen=True)
class DistanceGauge:
    """Measures the distance between two fitted features.

    A circle stands for its center. For two lines, it is the mean of the distances from each midpoint to the other line.
    """

    first: CircleGauge | LineGauge
    second: CircleGauge | LineGauge
    limits: ValueLimits | None = None


@dataclass(frozen=True, eq=False)
class DefectCheck:
    """Measures the area of the largest defect that `Recognizer.compare` finds, which may be at most `max_area`.

    Attributes
    ----------
    region, threshold, tolerance
        As in `Recognizer.compare`.
    min_coverage
        If a smaller fraction of the region lies within the image, the value cannot be measured.
    """

    region: RegionLike | None = None
    max_area: float = 0.0
    _: KW_ONLY
    threshold: float = 0.25
    tolerance: float | None = None
    min_coverage: float = 0.98


type Check = CaliperGauge | CircleGauge | LineGauge | AngleGauge | DistanceGauge | DefectCheck

CHECK_TYPES = frozendict(
    caliper=CaliperGauge,
    circle=CircleGauge,
    line=LineGauge,
    angle=AngleGauge,
    distance=DistanceGauge,
    defect=DefectCheck,
)
"""By their name in a checks file, and in the order of the alternatives of the core's Check."""
