"""`foveate calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foveate.checkerboard import CameraCalibration, DistortionModel, calibrate_camera
from foveate.cli import console
from foveate.cli.calibration_options import format_plane, replace_plane
from foveate.cli.input_files import list_input_images
from foveate.cli.model_updates import update_model_file

_MIN_COVERAGE = 0.6  # with less, most of the image's border relies on extrapolated distortion


def run_calibrate(
    images: Annotated[
        list[Path], Argument(help="Checkerboard images, or directories. In the first, the board lies on the plane.")
    ],
    pattern: Annotated[
        tuple[int, int], Option(metavar="COLUMNS ROWS", help="The numbers of inner corners: 9 6 for 10 x 7 squares.")
    ],
    square_size: Annotated[float, Option(metavar="LENGTH", help="The side of one square, in world units.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model file to create or update.")],
    thickness: Annotated[
        float, Option(metavar="LENGTH", help="The height of the board's face above the plane in the first image.")
    ] = 0,
    distortion: Annotated[
        DistortionModel, Option(help="The lens model: rational is for wide-angle lenses.")
    ] = "standard",
    pixels_per_unit: Annotated[float | None, Option(metavar="N", help="The resolution of the rectified image.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output file instead of updating it.")] = False,
) -> None:
    """Calibrate the lens and the plane from images of a checkerboard, and store them in a model file.

    The other images show the board tilted in different directions, and near the corners of the image.
    """
    paths = list_input_images(images, None)
    calibration = calibrate_camera(paths, pattern, square_size, thickness=thickness, distortion=distortion)
    with update_model_file(output, overwrite) as recognizer:
        replace_plane(recognizer, calibration.plane, pixels_per_unit)
    _print_calibration(paths, calibration)
    console.print_diagnostic(f"{output} contains {format_plane(recognizer.plane or calibration.plane)}")


def _print_calibration(paths: list[Path], calibration: CameraCalibration) -> None:
    plane = calibration.plane
    errors = ["no board" if error is None else f"{error:.3f}" for error in calibration.reprojection_errors]
    console.print_table([["image", "RMS error (pixels)"], *map(list, zip(map(str, paths), errors, strict=True))])
    print(f"lens: {plane.lens}")
    print(f"plane: under the board of {paths[0]}, with residuals up to {plane.residuals.max():.4f} world units")
    print("camera: at world ({:z.2f}, {:z.2f}), {:.2f} above the plane".format(*plane.camera_position or ()))
    origin, neighbor = plane.pixel_points[:2]
    print(
        "axes: the origin is under pixel ({:.1f}, {:.1f}), and x runs toward ({:.1f}, {:.1f})".format(
            *origin, *neighbor
        )
    )
    if calibration.coverage < _MIN_COVERAGE:
        console.print_diagnostic(
            f"warning: the boards cover only {calibration.coverage:.0%} of the image, and the distortion outside is "
            "extrapolated; add images with the board near each corner"
        )
