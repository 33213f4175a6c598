"""Atomic writing of output files. Without `overwrite`, only a command's own earlier output is replaced."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

lazy from PIL import Image, PngImagePlugin

from foveate import _core
from foveate.io.image_directory import IMAGE_SUFFIXES

_SOFTWARE_TAG = "Software"  # the keyword of the PNG text chunk that records which subcommand wrote the file


class ProtectedFiles:
    """The input files of a command, which not even --overwrite replaces, under any name."""

    def __init__(self, paths: Iterable[Path | None]) -> None:
        """A directory among `paths` stands for the images below it."""
        files = [*filter(None, paths)]
        descendants = [path for directory in filter(Path.is_dir, files) for path in directory.rglob("*")]
        files += [path for path in descendants if path.suffix.lower() in IMAGE_SUFFIXES]
        self._identities = {*map(_get_file_identity, files)} - {None}

    def check_output_paths(self, *paths: Path | None) -> None:
        for path in filter(None, paths):
            if _get_file_identity(path) in self._identities:
                raise ValueError(f"{path} is an input file and was not replaced; choose another output path")


def write_png(image: Image.Image, path: Path, command: str, overwrite: bool) -> None:
    """Write `image` to `path`. An existing file is replaced only if `command` wrote it or `overwrite` is set."""
    if path.suffix.lower() != ".png":
        raise ValueError(f"cannot write {path}: images are written as PNG; use the suffix .png")
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text(_SOFTWARE_TAG, command)
    write_bytes(encode_png(image, metadata), path, overwrite or is_written_by(path, command))


def encode_png(image: Image.Image, metadata: PngImagePlugin.PngInfo | None = None) -> bytes:
    image.save(buffer := io.BytesIO(), "PNG", pnginfo=metadata, compress_level=1)
    return buffer.getvalue()


def write_bytes(content: bytes, path: Path, overwrite: bool) -> None:
    """Write all of `content` or nothing. A file with other content, which may have been edited, needs `overwrite`."""
    if path.exists():
        if path.stat().st_size == len(content) and path.read_bytes() == content:
            return
        if not overwrite:
            raise make_overwrite_error(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _core.write_file(path, content)


def make_overwrite_error(path: Path) -> ValueError:
    return ValueError(f"{path} exists and was not replaced; choose another path, or pass --overwrite")


def is_written_by(path: Path, command: str) -> bool:
    """Return whether `path` is a PNG that `write_png` wrote for `command`."""
    with suppress(OSError, SyntaxError, ValueError), PngImagePlugin.PngImageFile(path) as image:
        return image.info.get(_SOFTWARE_TAG) == command
    return False


def _get_file_identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
