"""`foveate find`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from numpy.typing import NDArray
from typer import Argument, Option
lazy from PIL import Image

from foveate.cli import console
from foveate.cli.annotation_writers import (
    YOLO_DIRECTORY_ERROR,
    CocoWriter,
    ExportDirectory,
    YoloWriter,
    encode_dataset_image,
)
from foveate.cli.batch_search import BatchSearch
from foveate.cli.input_files import InputPage
from foveate.cli.match_writers import CsvWriter, JsonLinesWriter, MatchWriter, PageResult, TableWriter
from foveate.cli.model_loading import ModelOptions
from foveate.cli.options import DrawOptions, ModelArgument, SearchOptions, expand_option_groups
from foveate.cli.picking_options import PickingOptions
from foveate.match import Matches
lazy from foveate.visualization.draw_matches import draw

OutputFormat = Literal["table", "json", "csv", "coco", "yolo", "yolo-obb"]  # Typer does not unwrap a `type` alias

_FORMATS_BY_FLAG = frozendict(
    {
        "--output": ("yolo", "yolo-obb"),
        "--dataset": ("coco", "yolo", "yolo-obb"),
        "--unexplained": ("table", "json"),
        "--include-empty": ("csv",),
    }
)


@expand_option_groups
def run_find(
    model: ModelArgument,
    images: Annotated[list[Path], Argument(help="Image files, or directories to search recursively.")],
    output_format: Annotated[OutputFormat, Option("--format", help="The output format of the matches.")] = "table",
    output_directory: Annotated[
        Path | None, Option("--output", "-o", metavar="DIRECTORY", help="Write the YOLO label files there.")
    ] = None,
    dataset_directory: Annotated[
        Path | None,
        Option("--dataset", metavar="DIRECTORY", help="Write a COCO or YOLO dataset there, with its images."),
    ] = None,
    include_empty: Annotated[
        bool, Option("--include-empty", help="Write a CSV row for an image with no match.")
    ] = False,
    unexplained: Annotated[bool, Option("--unexplained", help="Also report objects that match no lesson.")] = False,
    *,
    draw_options: DrawOptions,
    picking_options: PickingOptions,
    search_options: SearchOptions,
    model_options: ModelOptions,
) -> None:
    """Find the objects of a model in images.

    Exit status: 0 if every image was searched, with or without matches; 1 if an image failed; 2 if the model or a flag
    is invalid.
    """
    flags = {"--output": output_directory, "--dataset": dataset_directory}
    _check_format_flags(output_format, flags | {"--unexplained": unexplained, "--include-empty": include_empty})
    export_path = output_directory or dataset_directory
    batch = BatchSearch("foveate find", model, images, dataset_directory, draw_options, search_options, model_options)
    if export_path is None and output_format.startswith("yolo") and len(batch.image_paths) > 1:
        raise ValueError(YOLO_DIRECTORY_ERROR)
    recognizer, select_matches = batch.recognizer, picking_options.make_selector(batch.recognizer)
    directory = None
    if export_path is not None:
        directory = ExportDirectory(export_path, bool(dataset_directory), draw_options.overwrite, batch.protected_files)
    writer = _make_writer(output_format, recognizer.labels, directory, batch.image_root, include_empty)

    def analyze_page(page: InputPage, pixels: NDArray[Any], matches: Matches) -> PageResult:
        boxes = recognizer.unexplained(pixels, matches, roi=search_options.roi) if unexplained else None
        dataset_image = encode_dataset_image(page, pixels) if dataset_directory else None
        return PageResult(page, pixels.shape[1], pixels.shape[0], select_matches(pixels, matches), boxes, dataset_image)

    def draw_page(pixels: NDArray[Any], result: PageResult) -> Image.Image:
        return draw(pixels, result.matches, unexplained=result.unexplained or (), font=draw_options.font)

    def write_page(page: InputPage, result: PageResult | None) -> None:
        if result is not None:
            writer.write_result(result)

    error_count = batch.process_pages(analyze_page, draw_page, write_page)
    writer.finish_output()
    if error_count:
        raise typer.Exit(console.EXIT_IMAGE_FAILED)


def _check_format_flags(output_format: OutputFormat, values_by_flag: Mapping[str, object]) -> None:
    for flag, formats in _FORMATS_BY_FLAG.items():
        if values_by_flag[flag] and output_format not in formats:
            hint = "; write it to a file with > FILE" if flag == "--output" else ""
            raise ValueError(f"{flag} needs --format {' or '.join(formats)}, but --format is {output_format}{hint}")
    if values_by_flag["--output"] and values_by_flag["--dataset"]:
        raise ValueError("--dataset includes the label files; omit --output")


def _make_writer(
    output_format: OutputFormat,
    labels: list[str],
    directory: ExportDirectory | None,
    image_root: Path | None,
    include_empty: bool,
) -> MatchWriter:
    match output_format:
        case "table":
            return TableWriter()
        case "json":
            return JsonLinesWriter()
        case "csv":
            return CsvWriter(include_empty)
        case "coco":
            return CocoWriter(labels, directory)
        case "yolo" | "yolo-obb":
            return YoloWriter(labels, output_format == "yolo-obb", directory, image_root)
