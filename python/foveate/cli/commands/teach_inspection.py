"""`foveate add-checks` and `foveate teach-variation`, which prepare a model file for `foveate inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foveate._util.formatting import format_count
from foveate.cli import console
from foveate.cli.input_files import InputPage, iterate_pages, list_input_images
from foveate.cli.model_updates import update_model_file
from foveate.cli.options import OptionalBox, SearchOptions, expand_option_groups
from foveate.io.checks_file import read_checks
from foveate.io.images import ImageLike

_ModelFileArgument = Annotated[Path, Argument(exists=True, dir_okay=False, help="The model file to update.")]


def run_add_checks(
    model: _ModelFileArgument,
    file: Annotated[Path, Argument(help="A TOML file with a table [LABEL.NAME] for each check.")],
    replace: Annotated[bool, Option("--replace", help="First remove all checks of the labels in the file.")] = False,
) -> None:
    """Store checks with the labels of a model file. A check replaces the one of the same name."""
    checks = list(read_checks(file))
    with update_model_file(model) as recognizer:
        for label in {label for label, *_ in checks if replace}:
            for name in {info.name for info in recognizer.list_checks(label)}:
                recognizer.remove_check(label, name)
        for label, name, check, view in checks:
            try:
                recognizer.add_check(label, name, check, view=view)
            except (TypeError, ValueError) as error:
                raise ValueError(f"{file}, check {name!r} of {label!r}: {error}") from None
    console.print_diagnostic(f"stored {format_count(len(checks), 'check')} in {model}")


@expand_option_groups
def run_teach_variation(
    model: _ModelFileArgument,
    label: Annotated[str, Argument(help="The label that the images show.")],
    images: Annotated[list[Path], Argument(help="Images of good parts, or directories of them.")],
    region: Annotated[
        OptionalBox, Option(metavar="X Y WIDTH HEIGHT", help="The region of the lesson image. Default: as inspected.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="First remove the variation taught earlier.")] = False,
    *,
    search_options: SearchOptions,
) -> None:
    """Learn from images of good parts which differences from the lesson are no defects, and store them in a model file.

    Only the best match of each image is used, unless --max-matches is given.
    """
    image_paths = list_input_images(images)
    pages: list[InputPage] = []

    def iterate_images() -> Iterator[ImageLike]:
        for page in iterate_pages(image_paths, None):
            pages[:] = [page]
            if isinstance(page.content, Exception):
                raise page.content
            yield page.content

    with update_model_file(model) as recognizer:
        if replace:
            recognizer.forget_variation(label)
        try:
            count = recognizer.teach_variation(label, iterate_images(), region=region, **search_options.to_keywords())
        except ValueError as error:
            raise ValueError(": ".join(map(str, [*pages, error]))) from None
    console.print_diagnostic(f"learned the variation of {format_count(count, 'part')}, and stored it in {model}")
