"""Labels from file names, and the lesson images in a directory."""

import unicodedata
from pathlib import Path

from foveate._util.type_aliases import PathLike
from foveate.io.image_directory import list_image_files


def normalize_label(filename: str) -> str:
    """Convert `filename` to Unicode NFC, the form that keyboards produce. macOS stores file names decomposed."""
    return unicodedata.normalize("NFC", filename)


def list_lesson_files(directory: PathLike) -> list[tuple[str, Path]]:
    """List (label, path) for each image in `directory`. `key.png` and `key/*.png` have the label "key"."""
    root = Path(directory)
    if root.is_file():
        raise ValueError(f"{root} is a file; pass the directory that contains it, or call teach(label, image)")
    lesson_files = [
        (normalize_label(path.stem if path.parent == root else path.relative_to(root).parts[0]), path)
        for path in list_image_files(root)
    ]
    if not lesson_files:
        raise ValueError(f"directory {root} contains no image files; add one for each label, such as key.png")
    return lesson_files
