"""Expansion of a command's path arguments to image files and their pages."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from foveate._util.rgb_array import mark_as_rgb
from foveate.cli import console
from foveate.io.image_directory import list_image_files
from foveate.io.images import ImageLike, to_pixel_array
lazy from foveate.io.decoding import open_pages

_MODEL_FILE_MAGIC = b"\x89FOV"


@dataclass(frozen=True)
class InputPage:
    """One image to search: a file, or one page of a multi-page file."""

    path: Path
    relative_name: str  # `path` relative to the image root, with forward slashes
    page_index: int | None  # None for a single-page file
    output_stem: str  # the relative path of its output files, without a suffix; unique in any letter case
    file_index: int
    content: ImageLike | Exception  # a path that is not read yet, decoded pixels, or the error from decoding

    def __str__(self) -> str:
        return str(self.path) if self.page_index is None else f"{self.path}, page {self.page_index}"


def is_model_file(path: Path) -> bool:
    """Return whether `path` has the suffix or the magic number of a model file. Its content may still be corrupt."""
    if path.suffix.lower() == ".fov":
        return True
    with path.open("rb") as file:
        return file.read(len(_MODEL_FILE_MAGIC)) == _MODEL_FILE_MAGIC


def list_input_images(
    arguments: list[Path],
    is_earlier_output: Callable[[Path], bool] | None = None,
    on_error: Callable[[OSError], None] | None = None,
) -> list[Path]:
    """List the files in `arguments` and the images in its directories, without duplicates.

    A directory's image is omitted if `is_earlier_output`. `on_error` is that of `list_image_files`.
    """
    images_by_absolute_path: dict[str, Path] = {}
    for argument in arguments:
        paths = [argument]
        if argument.is_dir():
            paths = list_image_files(argument, on_error)
            if is_earlier_output is not None:
                paths = [path for path in paths if not is_earlier_output(path)]
            if not paths:
                console.print_diagnostic(f"warning: {argument} contains no image files")
        for path in paths:
            images_by_absolute_path.setdefault(os.path.abspath(path), path)
    if not images_by_absolute_path:
        raise ValueError("there is nothing to search; pass image files, or directories that contain some")
    return list(images_by_absolute_path.values())


def find_image_root(arguments: list[Path]) -> Path | None:
    """Return the deepest directory that contains all `arguments`, or None if they are on different Windows drives."""
    try:
        return Path(os.path.commonpath(os.path.abspath(path if path.is_dir() else path.parent) for path in arguments))
    except ValueError:
        return None


def iterate_pages(image_paths: list[Path], image_root: Path | None) -> Iterator[InputPage]:
    """Yield every page. Only multi-page TIFFs are decoded here; the worker threads decode the other files."""
    names = [_get_relative_name(path, image_root) for path in image_paths]
    stems, used_stems = _compute_output_stems(names)
    for file_index, (path, name, stem) in enumerate(zip(image_paths, names, stems, strict=True)):
        page_index = None
        try:
            with open_pages(path) as pages:
                for page_index, decode_page in enumerate(pages if len(pages) > 1 else ()):
                    page_stem = _reserve_stem(f"{stem}.page{page_index}", used_stems)
                    pixels = mark_as_rgb(to_pixel_array(decode_page()))
                    yield InputPage(path, name, page_index, page_stem, file_index, pixels)
            if len(pages) < 2:
                yield InputPage(path, name, None, stem, file_index, path)
        except console.EXPECTED_ERRORS as error:
            yield InputPage(path, name, page_index, stem, file_index, error)


def _get_relative_name(path: Path, image_root: Path | None) -> str:
    name = os.path.relpath(path, image_root) if image_root else os.path.abspath(path).replace(":", "").lstrip(os.sep)
    return Path(name).as_posix()


def _compute_output_stems(names: list[str]) -> tuple[list[str], set[str]]:
    """Return each name without its suffix, or with it if two stems would be equal, and the case-folded results."""
    stems = [os.path.splitext(name)[0] for name in names]
    stem_counts = Counter(stem.casefold() for stem in stems)
    used_stems = {stem for stem, stem_count in stem_counts.items() if stem_count == 1}
    return [
        stem if stem_counts[stem.casefold()] == 1 else _reserve_stem(name, used_stems)
        for stem, name in zip(stems, names, strict=True)
    ], used_stems


def _reserve_stem(stem: str, used_stems: set[str]) -> str:
    """Return the first of `stem`, `stem`.2, `stem`.3 and so on that is not in `used_stems`, and add it."""
    candidates = (stem if number == 1 else f"{stem}.{number}" for number in count(1))
    unique_stem = next(candidate for candidate in candidates if candidate.casefold() not in used_stems)
    used_stems.add(unique_stem.casefold())
    return unique_stem
