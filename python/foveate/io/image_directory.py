"""Recursive listing of the image files in a directory."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from foveate._util.formatting import format_count

IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".dib", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".jp2", ".avif", ".tga"}
)
# Annotations, notes and models, which accompany images and are skipped without a warning.
_SIDECAR_SUFFIXES = frozenset({".txt", ".md", ".csv", ".json", ".yaml", ".yml", ".xml", ".xmp", ".db", ".ini", ".fov"})
_METADATA_DIRECTORY_NAMES = ("__MACOSX", "@eaDir")  # written by macOS archives and by Synology servers
_MAX_NAMED_FILE_COUNT = 5  # in the warning about skipped files


def list_image_files(directory: Path, on_error: Callable[[OSError], None] | None = None) -> list[Path]:
    """List the image files in `directory` recursively, sorted by name, without hidden files and metadata.

    Files of other formats and link cycles are skipped with a warning. The error for an unreadable directory is passed
    to `on_error`, or raised if that is None.
    """
    paths = [path for path in _iterate_files(directory, (), on_error) if path.suffix.lower() not in _SIDECAR_SUFFIXES]
    if skipped_paths := [str(path) for path in paths if path.suffix.lower() not in IMAGE_SUFFIXES]:
        names = ", ".join(skipped_paths[:_MAX_NAMED_FILE_COUNT]) + ", ..." * (
            len(skipped_paths) > _MAX_NAMED_FILE_COUNT
        )
        message = f"skipped {format_count(len(skipped_paths), 'file')} without the suffix of a supported image format"
        warnings.warn(f"{message}: {names}", stacklevel=2)
    return [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]


def _iterate_files(
    directory: Path, ancestors: tuple[Path, ...], on_error: Callable[[OSError], None] | None
) -> Iterator[Path]:
    """Yield the files below `directory`. `ancestors` are the resolved paths of the directories that led to it."""
    resolved_directory = directory.resolve()
    if any(ancestor.is_relative_to(resolved_directory) for ancestor in ancestors):
        warnings.warn(f"skipped {directory}, a link to a directory that contains it", stacklevel=2)
        return
    try:
        paths = sorted(directory.iterdir())
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
        return
    for path in paths:
        if not path.name.startswith(".") and path.name not in _METADATA_DIRECTORY_NAMES:
            yield from _iterate_files(path, (*ancestors, resolved_directory), on_error) if path.is_dir() else [path]
