"""`foveate locate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from foveate.cli import console
from foveate.cli.input_files import InputPage
from foveate.cli.match_writers import CsvWriter, JsonLinesWriter, PageResult, TableWriter
from foveate.cli.options import RANGE_METAVAR, OptionalBox, OptionalPair, ThreadsOption
from foveate.io.images import to_pixel_array
from foveate.locate import locate_instances


def run_locate(
    template: Annotated[Path, Argument(help="The image to look for. Its transparent pixels are ignored.")],
    image: Annotated[Path, Argument(help="The screenshot to search.")],
    *,
    output_format: Annotated[
        Literal["table", "json", "csv"], Option("--format", help="The output format of the matches.")
    ] = "table",
    scale: Annotated[
        OptionalPair,
        Option(metavar=RANGE_METAVAR, help="The size relative to the template, or its range. Default: 0.5 2."),
    ] = None,
    angle: Annotated[
        OptionalPair,
        Option(metavar=RANGE_METAVAR, help="The rotation in degrees counter-clockwise, or its range. Default: 0."),
    ] = None,
    angle_period: Annotated[
        float | None, Option(metavar="DEGREES", help="The period with which --angle repeats, such as 90.")
    ] = None,
    mirror: Annotated[bool, Option("--mirror", help="Also find mirror images.")] = False,
    min_score: Annotated[
        float | None, Option(metavar="SCORE", help="The minimum score of a match, 0 to 1. Default: 0.6.")
    ] = None,
    roi: Annotated[OptionalBox, Option(metavar="X Y WIDTH HEIGHT", help="Search only this region.")] = None,
    search_mask: Annotated[
        Path | None, Option(metavar="IMAGE", help="Search only the pixels at which this image is not black.")
    ] = None,
    max_matches: Annotated[int | None, Option(metavar="N", help="Report only the best N matches.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The time limit of the search.")] = None,
    threads: ThreadsOption = None,
) -> None:
    """Locate a template in a screenshot, and print its instances in reading order.

    Exit status: 0 if there is a match; 1 if there is none; 2 if a file or a flag is invalid.
    """
    pixels = to_pixel_array(image)
    matches = locate_instances(
        template,
        pixels,
        threads=threads,
        scale=scale,
        angle=angle,
        angle_period=angle_period,
        mirror=mirror,
        min_score=min_score,
        roi=roi,
        mask=search_mask,
        max_matches=max_matches,
        timeout=timeout,
    )
    writer = (
        CsvWriter(includes_empty_pages=False)
        if output_format == "csv"
        else JsonLinesWriter()
        if output_format == "json"
        else TableWriter()
    )
    page = InputPage(image, image.name, page_index=None, output_stem=image.stem, file_index=0, content=pixels)
    writer.write_result(PageResult(page, pixels.shape[1], pixels.shape[0], matches))
    if not matches:
        raise typer.Exit(console.EXIT_NO_MATCH)
