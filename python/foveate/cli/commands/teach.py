"""`foveate teach`."""

from hashlib import file_digest
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from foveate._util.formatting import escape_unprintable, format_count
from foveate.cli import console
from foveate.cli.model_loading import TeachOptions
from foveate.cli.model_updates import update_model_file
from foveate.cli.options import LimitOptions, OptionalBox, expand_option_groups
from foveate.io.lesson_directory import list_lesson_files, normalize_label
from foveate.io.outlines import DRAWING_SUFFIXES
from foveate.lessons import Lesson

_DIGEST_SEPARATOR = " sha256="


@expand_option_groups
def run_teach(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model file to create or extend.")],
    images: Annotated[
        list[Path] | None, Argument(help="Images or drawings named after their labels, or directories of images.")
    ] = None,
    label: Annotated[str | None, Option(metavar="TEXT", help="Teach every image as a view of this label.")] = None,
    roi: Annotated[
        OptionalBox, Option(metavar="X Y WIDTH HEIGHT", help="Teach only this region of each image.")
    ] = None,
    *,
    teach_options: TeachOptions,
    limits: LimitOptions,
    forget: Annotated[list[str] | None, Option(metavar="LABEL", help="First remove this label. Repeatable.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output file instead of extending it.")] = False,
) -> None:
    """Teach images, and write them to a new model file or add them to an existing one.

    A changed file replaces the view that it was taught as, unless --label is given, and an image that the model already
    contains is not added again. If any image cannot be taught, each failure is reported, the model file is left
    unchanged, and the exit status is 2.
    """
    if not images and not forget and not teach_options.plane:
        raise ValueError("there is nothing to teach; pass image files, or directories that contain some")
    lesson_files = [lesson_file for path in images or [] for lesson_file in _expand_lesson_path(path)]
    with update_model_file(output, overwrite) as recognizer:
        for label_to_forget in forget or []:
            recognizer.forget(label_to_forget)
        teach_options.apply_calibration(recognizer)
        if not any(path.suffix.lower() in DRAWING_SUFFIXES for _, path in lesson_files):
            teach_options.apply_resolution(recognizer)
        initial_lessons = recognizer.lessons

        error_count = 0
        with console.show_progress(len(lesson_files)) as set_completed_count:
            for completed_count, (default_label, path) in enumerate(lesson_files, 1):
                try:
                    view_name = _make_view_name(path, output, roi, teach_options, has_digest=label is not None)
                    teach_options.teach_file(
                        recognizer, default_label if label is None else label, path, roi, limits, view_name
                    )
                except console.EXPECTED_ERRORS as error:
                    console.print_error(error, str(path))
                    error_count += 1
                set_completed_count(completed_count)
        if error_count:
            console.print_diagnostic(
                f"{format_count(error_count, 'image')} could not be taught, so {output} was not written"
            )
            raise typer.Exit(console.EXIT_INVALID_REQUEST)

    lessons = recognizer.lessons
    added_lessons = lessons[len(initial_lessons) :]
    _warn_about_changed_files(initial_lessons, added_lessons)
    changes = f"added {format_count(len(added_lessons), 'lesson')}"
    if replaced_count := len(lesson_files) - len(added_lessons):
        changes += f" and replaced {replaced_count}"
    console.print_diagnostic(f"{changes}; {output} contains {format_count(len(recognizer.labels), 'label')}")


def _expand_lesson_path(path: Path) -> list[tuple[str, Path]]:
    """List (label, path) for the file `path`, or for each image in the directory `path`."""
    return list_lesson_files(path) if path.is_dir() else [(normalize_label(path.stem), path)]


def _make_view_name(path: Path, model_path: Path, roi: OptionalBox, options: TeachOptions, has_digest: bool) -> str:
    """Identify a view by its file, relative to the model, and by the flags that select a part of that file.

    With `has_digest`, each content of the file has another name: a camera may write every new view to one path.
    """

    def format_path(file_path: Path) -> str:
        absolute, directory = file_path.resolve(), model_path.resolve().parent
        relative = absolute.relative_to(directory, walk_up=True) if absolute.anchor == directory.anchor else absolute
        return normalize_label(escape_unprintable(relative.as_posix()))

    selectors = {"roi": roi, "mask": options.mask and format_path(options.mask), "layers": options.layers}
    name = " ".join([format_path(path), *(f"{key}={value}" for key, value in selectors.items() if value)])
    if not has_digest:
        return name
    with path.open("rb") as file:
        return f"{name}{_DIGEST_SEPARATOR}{file_digest(file, 'sha256').hexdigest()[:12]}"


def _warn_about_changed_files(initial_lessons: list[Lesson], added_lessons: list[Lesson]) -> None:
    """Warn about each added view whose file was taught before with other content."""

    def get_file_key(lesson: Lesson) -> tuple[str, str]:
        return lesson.label, lesson.view_name.partition(_DIGEST_SEPARATOR)[0]

    views_by_file = {get_file_key(lesson): lesson.view for lesson in initial_lessons}
    for key in map(get_file_key, added_lessons):
        if key in views_by_file:
            console.print_diagnostic(
                f"warning: {key[1]} has changed, and its earlier content remains view {views_by_file[key]} of "
                f"{key[0]!r}; if that is wrong, remove it with foveate edit --forget-view"
            )
