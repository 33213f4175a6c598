"""`foveate inspect`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from numpy.typing import NDArray
from typer import Argument, Option
lazy from PIL import Image

from foveate.cli import console
from foveate.cli.batch_search import BatchSearch
from foveate.cli.check_writers import (
    CheckFormat,
    CheckRow,
    PageInspection,
    make_count_row,
    make_match_rows,
    write_header,
    write_inspection,
)
from foveate.cli.input_files import InputPage
from foveate.cli.model_loading import ModelOptions
from foveate.cli.options import DrawOptions, ModelArgument, SearchOptions, expand_option_groups
from foveate.match import Matches
lazy from foveate.visualization.inspection_figure import draw_inspection

_UNREADABLE_ROW = CheckRow(None, None, None, None, "image", None, None, None, passed=False)


@expand_option_groups
def run_inspect(
    model: ModelArgument,
    images: Annotated[list[Path], Argument(help="Image files, or directories to search recursively.")],
    expect: Annotated[
        list[str] | None,
        Option(metavar="LABEL=COUNT", help="Fail an image with another number of matches of this label. Repeatable."),
    ] = None,
    output_format: Annotated[CheckFormat, Option("--format", help="The output format of the checks.")] = "table",
    unexplained: Annotated[
        bool, Option("--unexplained", help="Fail an image with an object that matches no lesson.")
    ] = False,
    *,
    draw_options: DrawOptions,
    search_options: SearchOptions,
    model_options: ModelOptions,
) -> None:
    """Find the objects of a model in images, and evaluate the checks of their labels.

    Without --expect, an image with no match fails. Exit status: 0 if every check passed; 3 if one failed; 1 if an image
    could not be processed; 2 if the model or a flag is invalid.
    """
    batch = BatchSearch("foveate inspect", model, images, None, draw_options, search_options, model_options)
    recognizer = batch.recognizer
    expected_counts = _parse_expected_counts(expect or [], search_options.labels or recognizer.labels)
    checked_labels = {label for label in recognizer.labels if recognizer.list_checks(label)}
    if not checked_labels and not expected_counts:
        raise ValueError(f"{model} has no checks; add some with foveate add-checks, or pass --expect LABEL=COUNT")
    verdicts = set[bool]()

    def inspect_page(page: InputPage, pixels: NDArray[Any], matches: Matches) -> PageInspection:
        counts = matches.counts()
        rows = [make_count_row("count", label, counts[label], count, count) for label, count in expected_counts.items()]
        rows = rows or [make_count_row("count", None, len(matches), 1, None)]
        if unexplained:
            boxes = recognizer.unexplained(pixels, matches, roi=search_options.roi)
            rows.append(make_count_row("unexplained", None, len(boxes), None, 0))
        results = []
        for index, match in enumerate(matches.sort_by("rows")):
            if match.label in checked_labels:
                results.append(recognizer.inspect_match(pixels, match))
                rows += make_match_rows(index, results[-1])
        return PageInspection(page, rows, results)

    def draw_page(pixels: NDArray[Any], inspection: PageInspection) -> Image.Image:
        failed_rows = (row for row in inspection.rows if row.match is None and not row.passed)
        messages = [f"FAIL {row.check} {row.value} {row.label or ''}" for row in failed_rows]
        return draw_inspection(pixels, inspection.results, messages=messages, font=draw_options.font)

    def write_page(page: InputPage, inspection: PageInspection | None) -> None:
        inspection = inspection or PageInspection(page, [_UNREADABLE_ROW], [])
        verdicts.add(inspection.passed)
        write_inspection(output_format, inspection)

    write_header(output_format)
    if batch.process_pages(inspect_page, draw_page, write_page):
        raise typer.Exit(console.EXIT_IMAGE_FAILED)
    if False in verdicts:
        raise typer.Exit(console.EXIT_CHECK_FAILED)


def _parse_expected_counts(arguments: list[str], labels: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for argument in arguments:
        label, _, count = argument.rpartition("=")
        if not count.isdecimal() or label not in labels or label in counts:
            raise ValueError(f"--expect is {argument!r}; pass LABEL=COUNT once for a label that is searched for")
        counts[label] = int(count)
    return counts
