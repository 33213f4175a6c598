"""`foveate info`."""

import json
from dataclasses import asdict
from itertools import batched
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from foveate._util.formatting import escape_unprintable, format_count, format_symmetry
from foveate.cli.calibration_options import format_plane
from foveate.cli.console import print_diagnostic, print_table
from foveate.cli.model_loading import ModelOptions
from foveate.cli.options import LabelsOption, OverwriteOption
from foveate.cli.output_files import ProtectedFiles, write_png
from foveate.lessons import Lesson
from foveate.recognizer import Recognizer
lazy from foveate.cli.contact_sheet import draw_contact_sheet

_LESSONS_PER_SHEET = 48


def run_info(
    model: Annotated[Path, Argument(help="A model file, a directory of lesson images, or a single image.")],
    output_format: Annotated[
        Literal["table", "json"], Option("--format", help="The output format of the lessons.")
    ] = "table",
    labels: LabelsOption = None,
    draw_path: Annotated[
        Path | None, Option("--draw", metavar="PATH", help="Draw the lessons to this PNG file or directory.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """List the lessons of a model, and optionally draw their edges, origins and symmetries."""
    recognizer = ModelOptions().load_recognizer(model)
    if unknown_labels := set(labels or []) - set(recognizer.labels):
        raise ValueError(f"--labels names {min(unknown_labels)!r}, which is not a label of {model}; check its spelling")
    lessons = [lesson for lesson in recognizer.lessons if not labels or lesson.label in labels]
    if output_format == "json":
        for lesson in lessons:
            print(json.dumps(asdict(lesson) | {"corners": lesson.corners.tolist()}))
    else:
        summary = f"{format_count(len(recognizer.labels), 'label')}, {format_count(len(recognizer.lessons), 'lesson')}"
        if recognizer.plane is not None:
            summary += f", {format_plane(recognizer.plane)}"
        if recognizer.channel_order is not None:
            summary += f", {recognizer.channel_order.upper()} arrays"
        print(f"{escape_unprintable(str(model))}: {summary}")
        if lessons:
            header = ["label", "view", "image", "object", "origin", "angle", "symmetry", "limits"]
            print_table([header, *map(_format_lesson_row, lessons)], indent="  ")
    if draw_path is not None:
        is_file_path = draw_path.suffix and not draw_path.is_dir()
        path = draw_path if is_file_path else draw_path / "lessons.png"
        ProtectedFiles([model]).check_output_paths(path)
        _write_contact_sheets(recognizer, lessons, path, overwrite)


def _write_contact_sheets(recognizer: Recognizer, lessons: list[Lesson], path: Path, overwrite: bool) -> None:
    """Write one sheet to `path`, or several with numbered names: lessons-1.png, lessons-2.png."""
    batches = list(batched(lessons, _LESSONS_PER_SHEET, strict=False))
    digit_count = len(str(len(batches)))
    for sheet_number, batch in enumerate(batches, 1):
        sheet_path = path if len(batches) == 1 else path.with_stem(f"{path.stem}-{sheet_number:0{digit_count}}")
        write_png(draw_contact_sheet(recognizer, list(batch)), sheet_path, "foveate info", overwrite)
        print_diagnostic(f"wrote {sheet_path}")


def _format_lesson_row(lesson: Lesson) -> list[str]:
    object_width, object_height = lesson.corners[2] - lesson.corners[0]
    return [
        lesson.label,
        str(lesson.view),
        f"{lesson.width} x {lesson.height}",
        f"{object_width:.0f} x {object_height:.0f}",
        "{:.1f}, {:.1f}".format(*lesson.origin),
        f"{lesson.reference_angle:z.1f}",
        format_symmetry(lesson.symmetry),
        ", ".join(f"{name}={value}" for name, value in lesson.limits.items()) or "default",
    ]
