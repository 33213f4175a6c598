"""The options that several subcommands share: one for each keyword of the Python API, singly or in groups."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, override

from typer import Argument, Option

from foveate._options import Fit, Polarity, SearchStrategy

# Assignments, because Typer does not unwrap a `type` alias.
OptionalPair = tuple[float, float] | None
OptionalBox = tuple[int, int, int, int] | None

RANGE_METAVAR = "LOW [HIGH]"
"""Marks an option of two numbers whose second defaults to the first."""

ModelArgument = Annotated[
    Path, Argument(help="A model file, a directory of lesson images, or a single image or drawing to teach.")
]
AnnotationsArgument = Annotated[
    Path, Argument(help="A COCO file, a YOLO directory, or the corrected CSV or JSON output of foveate find.")
]
ImageDirectoryOption = Annotated[
    Path | None, Option(metavar="DIRECTORY", help="The directory to which the annotated image names are relative.")
]
LabelsOption = Annotated[list[str] | None, Option(metavar="LABEL", help="Report only this label. Repeatable.")]
ThreadsOption = Annotated[int | None, Option(metavar="N", min=1, help="The number of threads. Default: all cores.")]
OverwriteOption = Annotated[bool, Option("--overwrite", help="Replace existing files that this command did not write.")]


class OptionGroup:
    """The base of a dataclass whose fields are options. `expand_option_groups` adds them to a command."""

    def to_keywords(self) -> Any:
        """Return the options that are set, as keywords of the Python API."""
        return {name: value for name, value in vars(self).items() if value not in (None, [])}


@dataclass(frozen=True)
class LimitOptions(OptionGroup):
    """The options for `LimitKeywords`."""

    scale: Annotated[
        OptionalPair,
        Option(metavar=RANGE_METAVAR, help="The size relative to the lesson, or its range. Default: 0.4 2.5."),
    ] = None
    angle: Annotated[
        OptionalPair,
        Option(metavar=RANGE_METAVAR, help="The rotation in degrees counter-clockwise, or its range. Default: all."),
    ] = None
    angle_period: Annotated[
        float | None, Option(metavar="DEGREES", help="The period with which --angle repeats, such as 90.")
    ] = None
    min_score: Annotated[
        float | None, Option(metavar="SCORE", help="The minimum score of a match, 0 to 1. Default: 0.6.")
    ] = None
    min_coverage: Annotated[
        float | None, Option(metavar="FRACTION", help="The minimum fraction of the lesson's edges that are matched.")
    ] = None
    max_clutter: Annotated[
        float | None, Option(metavar="FRACTION", help="The maximum fraction of the edges on the object that are extra.")
    ] = None
    min_correlation: Annotated[
        float | None, Option(metavar="VALUE", help="The minimum correlation with the lesson's pixels, -1 to 1.")
    ] = None
    polarity: Annotated[
        Polarity | None,
        Option(
            help="The sign of the contrast. same (default): as taught; either: the whole object may be inverted; "
            "ignore: each edge may be inverted."
        ),
    ] = None
    mirror: Annotated[
        bool | None,
        Option("--mirror/--no-mirror", help="Also find mirrored objects, such as parts that lie face down."),
    ] = None


@dataclass(frozen=True)
class LessonOptions(OptionGroup):
    """The options for `LessonKeywords`."""

    origin: Annotated[
        OptionalPair, Option(metavar="X Y", help="The point of the lesson whose position is reported as x and y.")
    ] = None
    reference_angle: Annotated[
        float | None, Option(metavar="DEGREES", help="The angle that the object has in the lesson.")
    ] = None
    symmetry: Annotated[
        int | None, Option(metavar="N", help="The order of rotational symmetry, 0 for a disk. Default: detected.")
    ] = None
    orientation_roi: Annotated[
        OptionalBox,
        Option(metavar="X Y WIDTH HEIGHT", help="The region that decides between nearly symmetric rotations."),
    ] = None
    height: Annotated[
        float | None,
        Option(metavar="LENGTH", help="The height of the object's top face above the plane, in world units."),
    ] = None


@dataclass(frozen=True)
class SearchOptions(LimitOptions):
    """The options for `SearchKeywords`. `--plane` is in `TeachOptions`."""

    labels: LabelsOption = None
    roi: Annotated[OptionalBox, Option(metavar="X Y WIDTH HEIGHT", help="Search only this region of each image.")] = (
        None
    )
    max_matches: Annotated[int | None, Option(metavar="N", help="Report only the best N matches of each image.")] = None
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The time limit for each image.")] = None
    fit: Annotated[Fit, Option(help="Refit each match with this transform, for a tilt that is not calibrated.")] = (
        "similarity"
    )
    search: Annotated[
        SearchStrategy,
        Option(
            help="fast: the poses that descriptors propose; exhaustive: every pose; auto: every pose if affordable."
        ),
    ] = "auto"
    search_mask: Annotated[
        Path | None, Option(metavar="IMAGE", help="Search only the pixels at which this image is not black.")
    ] = None

    @override
    def to_keywords(self) -> Any:
        return {name.removeprefix("search_"): value for name, value in super().to_keywords().items()}


@dataclass(frozen=True)
class DrawOptions:
    """The options for the annotated images of a batch."""

    draw: Annotated[
        Path | None, Option(metavar="DIRECTORY", help="Write each image there, with its results drawn.")
    ] = None
    font: Annotated[Path | None, Option(metavar="FILE", help="A TrueType or OpenType font for --draw.")] = None
    overwrite: OverwriteOption = False


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each dataclass parameter of `command` with its fields in the signature that Typer reads.

    The returned wrapper collects the values of those fields into the dataclass, and passes that to `command`.
    """
    parameters = inspect.signature(command).parameters
    group_types: dict[str, Any] = {
        name: parameter.annotation for name, parameter in parameters.items() if is_dataclass(parameter.annotation)
    }
    fields_by_group = {name: inspect.signature(group_type).parameters for name, group_type in group_types.items()}
    expanded_parameters = [
        field.replace(kind=field.KEYWORD_ONLY)
        for name, parameter in parameters.items()
        for field in fields_by_group.get(name, {name: parameter}).values()
    ]

    @wraps(command)
    def run_command(**values: Any) -> None:
        for name, fields in fields_by_group.items():
            values[name] = group_types[name](**{field: values.pop(field) for field in fields})
        command(**values)

    vars(run_command)["__signature__"] = inspect.Signature(expanded_parameters)
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in expanded_parameters}
    return run_command
