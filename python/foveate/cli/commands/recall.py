"""`foveate recall`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from foveate._util.formatting import escape_unprintable, format_count
from foveate.cli.console import print_table
from foveate.cli.options import OptionalPair, OverwriteOption
from foveate.cli.output_files import ProtectedFiles, make_overwrite_error, write_png
from foveate.io.image_directory import IMAGE_SUFFIXES
from foveate.io.images import read_image
lazy from foveate.classic import ClassicRecognizer, Recall
lazy from foveate.visualization.panels import render_figure
lazy from foveate.visualization.recall_figure import plot_objects, plot_recall


def run_recall(
    lessons: Annotated[Path, Argument(help="A directory of lesson images, or a file written with --save.")],
    image: Annotated[Path, Argument(help="An image file of one object, or with --scene of several.")],
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write a figure, as PNG.")] = None,
    scene: Annotated[bool, Option("--scene", help="Visit and recall every object in the image.")] = False,
    center: Annotated[
        OptionalPair, Option(metavar="X Y", help="Sample the image around this point, the object's centroid.")
    ] = None,
    image_center: Annotated[
        bool, Option("--image-center", help="Sample the lessons and the image around their centers, as in the paper.")
    ] = False,
    settle: Annotated[bool, Option("--settle", help="Use the memory's nonlinear recall.")] = False,
    ridge: Annotated[
        float | None, Option(metavar="N", help="Regularize the memory; about 0.001 suits many similar lessons.")
    ] = None,
    max_residual: Annotated[
        float | None, Option(metavar="N", help="Reject an object whose residual, 0 to 1, exceeds this.")
    ] = None,
    model_path: Annotated[
        Path | None, Option("--save", metavar="FILE", help="Write the lessons to this classic model file.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Name an object on a plain background with Wechsler and Zimmerman's associative memory."""
    if scene + image_center + (center is not None) > 1:
        raise ValueError("--scene, --center and --image-center exclude each other; pass one of them")
    if max_residual is not None and not 0 <= max_residual <= 1:
        raise ValueError(f"--max-residual is {max_residual}; pass a number from 0 to 1")
    if model_path is not None and model_path.exists() and not overwrite:
        raise make_overwrite_error(model_path)
    ProtectedFiles([image, lessons]).check_output_paths(output, model_path if lessons.is_dir() else None)
    default_center: Literal["auto"] | None = None if image_center else "auto"
    pixels = read_image(image, color=True)
    if lessons.is_dir():
        recognizer = ClassicRecognizer.from_directory(lessons, default_center, ridge=ridge or 0)
    elif lessons.suffix.lower() in IMAGE_SUFFIXES:
        raise ValueError(f"{lessons} is an image; pass a directory with an image for each label, such as key.png")
    elif ridge is None:
        recognizer = ClassicRecognizer.load(lessons)
    else:
        raise ValueError(f"--ridge needs a directory of lesson images, but {lessons} is not a directory")
    if model_path is not None:
        model_path.parent.mkdir(parents=True, exist_ok=True)
        recognizer.save(model_path)

    if scene:
        recalls = recognizer.recall_objects(pixels, settle=settle)
    else:
        recalls = [recognizer.recall(pixels, center or default_center, settle=settle)]
    print(f"{escape_unprintable(str(image))}: {format_count(len(recalls), 'object')}")
    print_recall_table(recalls, max_residual)
    if output is not None:
        figure = plot_objects(pixels, recalls, max_residual=max_residual) if scene else plot_recall(pixels, recalls[0])
        write_png(render_figure(figure), output, "foveate recall", overwrite)


def print_recall_table(recalls: list[Recall], max_residual: float | None = None) -> None:
    """Print a row for each of `recalls`. With `max_residual`, a last column says whether it is accepted."""
    rows = [["label", "x", "y", "angle", "scale", "residual", "SNR, dB"] + ["result"] * (max_residual is not None)]
    for recall in recalls:
        numbers = [f"{value:z.1f}" for value in (*recall.center, recall.angle)]
        rows.append([recall.label, *numbers, f"{recall.scale:.3f}", f"{recall.residual:.3f}", f"{recall.snr_db:z.1f}"])
        if max_residual is not None:
            rows[-1].append("rejected" if recall.residual > max_residual else "accepted")
    if recalls:
        print_table(rows, indent="  ")
