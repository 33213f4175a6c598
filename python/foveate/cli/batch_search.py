"""The loop that the batch commands share: read, search, analyze and draw on worker threads, and write in order."""

import sys
from collections.abc import Callable
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image

from foveate._operations.search import find_matches
from foveate._options import to_core_options
from foveate._util.parallel import Heartbeat, map_ordered
from foveate.cli import console
from foveate.cli.input_files import InputPage, find_image_root, iterate_pages, list_input_images
from foveate.cli.model_loading import ModelOptions
from foveate.cli.options import DrawOptions, SearchOptions
from foveate.cli.output_files import ProtectedFiles, is_written_by, write_png
from foveate.io.images import to_pixel_array
from foveate.match import Matches
from foveate.recognizer import Recognizer


class BatchSearch:
    """The model and the images that the arguments of `command` name. The constructor raises for an invalid option."""

    def __init__(
        self,
        command: str,
        model: Path,
        images: list[Path],
        dataset_directory: Path | None,
        draw_options: DrawOptions,
        search_options: SearchOptions,
        model_options: ModelOptions,
    ) -> None:
        self._command, self._draw_options = command, draw_options
        self._directory_errors: list[OSError] = []
        is_earlier_output = _make_output_filter(images, draw_options.draw, dataset_directory, command)
        try:
            self.image_paths = list_input_images(images, is_earlier_output, self._directory_errors.append)
        finally:
            for error in self._directory_errors:
                console.print_error(error)
        self.image_root = find_image_root(images)
        self.recognizer = model_options.load_recognizer(model)
        self._core_options = to_core_options(search_options.to_keywords())
        _validate_search_options(self.recognizer, search_options)
        self.protected_files = ProtectedFiles(
            [*self.image_paths, model, model_options.mask, search_options.search_mask]
        )

    def process_pages[Result](
        self,
        analyze_page: Callable[[InputPage, NDArray[Any], Matches], Result],
        draw_page: Callable[[NDArray[Any], Result], Image.Image],
        write_page: Callable[[InputPage, Result | None], None],
    ) -> int:
        """Write each result and print each error as it arrives. Return the number of errors.

        `write_page` receives None for a page that could not be read, searched or analyzed.
        """
        worker_count = min(self.recognizer.threads, len(self.image_paths))
        threads_per_page = self.recognizer.threads // worker_count

        def process_page(page: InputPage, heartbeat: Heartbeat) -> tuple[InputPage, Result | None, Exception | None]:
            if isinstance(page.content, Exception):
                return page, None, page.content
            result = None
            try:
                pixels = to_pixel_array(page.content)
                matches = find_matches(self.recognizer._state, pixels, self._core_options, threads_per_page, heartbeat)
                result = analyze_page(page, pixels, matches)
                if (directory := self._draw_options.draw) is not None:
                    self.protected_files.check_output_paths(path := directory / f"{page.output_stem}.png")
                    write_png(draw_page(pixels, result), path, self._command, self._draw_options.overwrite)
            except console.EXPECTED_ERRORS as error:
                return page, result, error
            return page, result, None

        error_count, pages = len(self._directory_errors), iterate_pages(self.image_paths, self.image_root)
        with (
            closing(map_ordered(process_page, pages, worker_count)) as outcomes,
            console.show_progress(len(self.image_paths)) as set_completed_count,
        ):
            for page, result, error in outcomes:
                try:
                    write_page(page, result)
                except (ValueError, OSError) as write_error:
                    if isinstance(write_error, OSError) and write_error.filename is None:
                        raise  # standard output failed, so no further result can be written
                    error = write_error
                sys.stdout.flush()
                if error is not None:
                    console.print_error(error, str(page))
                    error_count += 1
                set_completed_count(page.file_index + 1)
        return error_count


def _make_output_filter(
    arguments: list[Path], draw_directory: Path | None, dataset_directory: Path | None, command: str
) -> Callable[[Path], bool]:
    """Return a predicate for the files that an earlier run with the same directories wrote among its inputs."""
    draw_root = draw_directory and draw_directory.resolve()
    dataset_root = dataset_directory and (dataset_directory / "images").resolve()
    if dataset_root and any(argument.resolve().is_relative_to(dataset_root) for argument in arguments):
        raise ValueError(f"--dataset {dataset_directory} contains the images to search; choose another directory")

    def is_earlier_output(path: Path) -> bool:
        is_in_dataset = dataset_root and path.resolve().is_relative_to(dataset_root)
        return is_in_dataset or bool(
            draw_root and path.resolve().is_relative_to(draw_root) and is_written_by(path, command)
        )

    return is_earlier_output


def _validate_search_options(recognizer: Recognizer, search_options: SearchOptions) -> None:
    """Search a blank 1 x 1 image, so that an invalid option raises once instead of once for each image."""
    uncalibrated = copy(recognizer)
    uncalibrated.plane = None
    uncalibrated.find(
        np.zeros((1, 1)), **replace(search_options, roi=None, timeout=None, search_mask=None).to_keywords()
    )
