"""The options that set a recognizer's plane, and the report on a calibration."""

import copy
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from foveate._util.formatting import format_count
from foveate.cli.console import print_diagnostic, print_table
from foveate.cli.input_files import is_model_file
from foveate.io.calibration import read_calibration_points
from foveate.plane import Plane
from foveate.recognizer import Recognizer

_MIN_CHECKED_POINT_COUNT = 6  # 4 always fit a homography exactly, and with 5 some errors leave no residual
_MAX_PRINTED_POINT_COUNT = 20
# A new plane whose natural resolution is within this factor of the model's is taken to have the same world unit.
_MAX_SAME_UNIT_RATIO = 2


@dataclass(frozen=True)
class CalibrationOptions:
    """The options for the arguments of `Plane.from_points`."""

    plane: Annotated[
        Path | None,
        Option(metavar="FILE", help="A calibration: a table of pixel_x, pixel_y, world_x, world_y, or a model file."),
    ] = None
    image_size: Annotated[
        tuple[int, int] | None,
        Option(metavar="WIDTH HEIGHT", help="The size of the images that the table is for; others are then rejected."),
    ] = None
    max_residual: Annotated[
        float | None, Option(metavar="LENGTH", help="Accept the table if no point is further off, in world units.")
    ] = None
    no_lens: Annotated[bool, Option("--no-lens", help="Fit the table without the lens of the model's plane.")] = False
    pixels_per_unit: Annotated[
        float | None, Option(metavar="N", help="The resolution of drawings and of the rectified image.")
    ] = None

    def apply_calibration(self, recognizer: Recognizer) -> None:
        """Replace the plane of `recognizer` with that of `--plane`, if it is given, and report its residuals."""
        if self.plane is not None and not is_model_file(self.plane):
            plane = self._fit_table(self.plane, None if self.no_lens else recognizer.plane)
            print_residuals(plane)
        elif self.image_size or self.max_residual is not None or self.no_lens:
            raise ValueError("--image-size, --max-residual and --no-lens describe a table; pass one with --plane FILE")
        elif self.plane is None:
            return
        elif (saved_plane := Recognizer.load(self.plane).plane) is None:
            raise ValueError(f"{self.plane} has no plane; pass a calibrated model, or a table of points")
        else:
            plane = saved_plane
        replace_plane(recognizer, plane, self.pixels_per_unit)

    def apply_resolution(self, recognizer: Recognizer) -> None:
        """Set the resolution of the plane of `recognizer` to `--pixels-per-unit`, if that is given."""
        if self.pixels_per_unit is None:
            return
        if recognizer.plane is None:
            raise ValueError(
                "--pixels-per-unit needs a drawing or a plane, and the model has neither; pass --plane FILE"
            )
        replace_plane(recognizer, recognizer.plane, self.pixels_per_unit)

    def _fit_table(self, path: Path, previous_plane: Plane | None) -> Plane:
        """Fit the points in `path`, with the lens of `previous_plane` and its image size if it has a lens."""
        pixels, world = read_calibration_points(path)
        lens, image_size = None, self.image_size
        if previous_plane is not None and previous_plane.lens is not None:
            lens, image_size = previous_plane.lens, previous_plane.image_size or image_size
            if self.image_size not in (None, image_size):
                raise ValueError(f"--image-size is {self.image_size}, but the lens is for {image_size}; pass --no-lens")
        try:
            return Plane.from_points(pixels, world, lens=lens, image_size=image_size, max_residual=self.max_residual)
        except ValueError as error:
            raise ValueError(f"{path}: {str(error).replace('a max_residual', '--max-residual')}") from None


def replace_plane(recognizer: Recognizer, plane: Plane, pixels_per_unit: float | None) -> None:
    """Set the plane of `recognizer`. By default it keeps the resolution, to which the scale of each lesson refers."""
    if pixels_per_unit is None and recognizer.plane is not None and recognizer.labels:
        ratio = recognizer.plane.pixels_per_unit / plane.pixels_per_unit
        if 1 / _MAX_SAME_UNIT_RATIO < ratio < _MAX_SAME_UNIT_RATIO:
            pixels_per_unit = recognizer.plane.pixels_per_unit
    recognizer.plane = plane if pixels_per_unit is None else copy.replace(plane, pixels_per_unit=pixels_per_unit)


def format_plane(plane: Plane) -> str:
    """Describe `plane` in a few words, such as "a plane of 2 pixels per unit with a pinhole lens"."""
    description = f"a plane of {plane.pixels_per_unit:.4g} pixels per unit"
    if plane.lens is not None:
        description += f" with a {plane.lens.model} lens"
    if plane.image_size is not None:
        description += " for {} x {} images".format(*plane.image_size)
    return description


def print_residuals(plane: Plane) -> None:
    """Print the largest residual of `plane` to standard error, and each point if there are few."""
    residuals = plane.residuals
    summary = f"fitted {format_count(len(residuals), 'point')}{' through the lens' * bool(plane.lens)}"
    print_diagnostic(f"{summary}; the largest residual is {residuals.max():.4f} world units")
    if len(residuals) <= _MAX_PRINTED_POINT_COUNT:
        rows = [
            [str(number), *(f"{value:z.8g}" for value in (*pixel, *world)), f"{residual:.4f}"]
            for number, (pixel, world, residual) in enumerate(
                zip(plane.pixel_points, plane.world_points, residuals, strict=True), 1
            )
        ]
        with redirect_stdout(sys.stderr):
            print_table([["point", "pixel_x", "pixel_y", "world_x", "world_y", "residual"], *rows], indent="  ")
    if len(residuals) < _MIN_CHECKED_POINT_COUNT:
        print_diagnostic(f"{len(residuals)} points can fit even a mistyped one; list 6 or more to have them checked")
    if plane.image_size is None:
        print_diagnostic("pass --image-size WIDTH HEIGHT to have every image of another size rejected")
