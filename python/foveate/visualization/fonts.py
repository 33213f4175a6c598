"""Selection of a font that has the glyphs of a label."""

import os
from contextlib import suppress
from functools import lru_cache

from PIL import ImageFont

from foveate._util.type_aliases import PathLike

type Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Fonts with wide Unicode coverage that are commonly installed on Linux, macOS or Windows.
_SYSTEM_FONT_FILES = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf"),
    *("Arial Unicode.ttf", "segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),
)


def read_font(path: PathLike, size: int) -> Font:
    try:
        return ImageFont.truetype(os.fspath(path), size)
    except OSError as error:
        raise ValueError(f"cannot read the font {os.fspath(path)}: {error}; pass a .ttf or .otf file") from None


@lru_cache(maxsize=4096)
def select_font(text: str, size: int) -> Font:
    """Return the font that lacks the fewest glyphs of `text`. Pillow's font, little more than ASCII, wins a tie."""

    def count_missing_glyphs(font: Font) -> int:
        placeholder_glyph = bytes(font.getmask("\U0010ffff"))
        return sum(bytes(font.getmask(character)) == placeholder_glyph for character in text if not character.isascii())

    filenames = [None] if text.isascii() else [None, *_SYSTEM_FONT_FILES]
    return min((font for filename in filenames if (font := _load_font(filename, size))), key=count_missing_glyphs)


def find_font_file(text: str) -> str | None:
    """Return the path of the system font that `select_font` chooses for `text`, or None if it chooses Pillow's."""
    path = getattr(select_font(text, 12), "path", None)
    return path if isinstance(path, str) else None


@lru_cache(maxsize=256)
def _load_font(filename: str | None, size: int) -> Font | None:
    """Load a system font, or Pillow's if `filename` is None. Return None if it is not installed."""
    with suppress(OSError):
        return ImageFont.load_default(size) if filename is None else ImageFont.truetype(filename, size)
    return None
