"""The reader of calibration tables, for `--plane`."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path

import numpy as np

from foveate._util.type_aliases import FloatArray
from foveate.io.text_files import decode_text

_MAX_FILE_SIZE = 2**20  # in bytes: about 30,000 points
_COLUMN_NAMES = ("pixel_x", "pixel_y", "world_x", "world_y")
_HEADER_HINT = f"name the columns {', '.join(_COLUMN_NAMES)} in a header line"

# The words of a column's name that give its coordinate system, and its axis.
_PIXEL_WORDS = frozenset(["pixel", "pixels", "px", "pix", "image", "img", "u", "v", "col", "column", "row"])
_WORLD_WORDS = frozenset(["world", "robot", "table", "machine", "stage", "real", "mm", "cm", "m", "inch", "inches"])
_AXIS_BY_WORD = dict.fromkeys(["x", "u", "col", "column"], "x") | dict.fromkeys(["y", "v", "row"], "y")
_ABBREVIATED_NAMES = {"px": "pixel x", "py": "pixel y", "wx": "world x", "wy": "world y"}
# Within pixelX, worldx, Xmm and xpix.
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=pixel|world|image|robot)(?=[xy]\b)|(?<=\b[xy])(?=[a-z]))")
# A comment (but not a spreadsheet's error, such as #DIV/0!), the fence of a code block, or a summary row.
_IGNORED_LINE = re.compile(r'\s*(#(?![A-Z/0]+[!?][,;\t]|N/A)|```|"?(total|sum|mean|average)\b)', re.IGNORECASE)

_NUMBER_PATTERN = r"[+-]?(?=\D?\d)([1-9]\d?\d?([{thousands} '\u2019]\d\d\d)+|\d*)([{decimal}]\d*)?([eE][+-]?\d+)?"
_NUMBER_BY_DECIMAL_SEPARATOR = {
    decimal: re.compile(_NUMBER_PATTERN.format(decimal=decimal, thousands=thousands))
    for decimal, thousands in (".,", ",.")
}

type _Splitter = Callable[[str], list[str]]


def _make_csv_splitter(delimiter: str) -> _Splitter:
    return lambda line: [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


_SPLIT_AT_COMMAS = _make_csv_splitter(",")
_SPLITTERS: tuple[_Splitter, ...] = (  # in order of preference
    *map(_make_csv_splitter, "\t;|"),
    _SPLIT_AT_COMMAS,
    re.compile(r'(?:pixel|world) [xy]\b|[^\s"]+', re.IGNORECASE).findall,
    re.compile(r'[^\s,;"]+').findall,
)


def read_calibration_points(path: Path) -> tuple[FloatArray, FloatArray]:
    """Return the Nx2 pixel points and world points of a text table with a row for each point.

    A header may name the columns, in any order and among others. Without one, the four numeric columns are pixel x,
    pixel y, world x and world y.
    """
    with path.open("rb") as file:
        content = file.read(_MAX_FILE_SIZE + 1)
    try:
        if len(content) > _MAX_FILE_SIZE:
            raise ValueError(f": the file is larger than {_MAX_FILE_SIZE} bytes; pass a text table of points")
        text = decode_text(content)
        values = _parse_table(unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").splitlines())
    except csv.Error as error:
        raise ValueError(f"{path}: {error}; pass a text table of points") from None
    except ValueError as error:
        raise ValueError(f"{path}{error}") from None
    return values[:, :2], values[:, 2:]


def _parse_table(lines: list[str]) -> FloatArray:
    """Return a row of _COLUMN_NAMES for each point. The message of a ValueError continues the file's path."""
    lines_by_number = {
        number: line
        for number, line in enumerate(lines, 1)
        if any(map(str.isalnum, line)) and not _IGNORED_LINE.match(line)
    }
    split_line = max(
        _SPLITTERS, key=lambda split: sum(_count_numbers(split(line)) >= 3 for line in lines_by_number.values())
    )
    rows = {number: split_line(line) for number, line in lines_by_number.items()}
    if all(_count_numbers(cells) < 4 for cells in rows.values()):
        raise ValueError(f": no line has four numbers; list {', '.join(_COLUMN_NAMES)} for each point, and save as CSV")
    # The first row of data may itself have a faulty cell, so it is not required to have four numbers.
    first_number = next(number for number, cells in rows.items() if _count_numbers(cells) >= (2 if cells[3:] else 3))
    header_rows = [cells for number, cells in rows.items() if number < first_number]
    rows = {number: cells for number, cells in rows.items() if number >= first_number}

    header = _find_header(lines[: first_number - 1], split_line)
    if header is None and any(sum(map(bool, cells)) >= 4 for cells in header_rows[-1:]):
        raise ValueError(f": cannot tell the pixel and world columns from {header_rows[-1]}; {_HEADER_HINT}")
    column_count, indices = header or _find_numeric_columns(rows)
    for number, cells in rows.items():
        if any(cells[column_count:]) or (header is None and _count_numbers(cells) > 4):
            hint = "remove thousands separators, or " + _HEADER_HINT
            raise ValueError(f", line {number}: {cells} has more values than the table has columns; {hint}")
        for name, index in zip(_COLUMN_NAMES, indices, strict=True):
            if not _count_numbers(cells[index : index + 1]):
                raise ValueError(f", line {number}: {name} is {''.join(cells[index : index + 1])!r}; write a number")
    numbers = [(number, cells[index]) for number, cells in rows.items() for index in indices]
    decimal_separator = _choose_decimal_separator(numbers, split_line is _SPLIT_AT_COMMAS)
    return np.reshape([_parse_number(cell, decimal_separator) for _, cell in numbers], (-1, 4))


def _count_numbers(cells: list[str]) -> int:
    return sum(any(pattern.fullmatch(cell) for pattern in _NUMBER_BY_DECIMAL_SEPARATOR.values()) for cell in cells)


def _find_numeric_columns(rows: dict[int, list[str]]) -> tuple[int, list[int]]:
    """Return the column count and the indices of the numeric columns, of the first row with exactly four numbers."""
    cells = next((cells for cells in rows.values() if _count_numbers(cells) == 4), None)
    if cells is None:
        raise ValueError(f", line {min(rows)}: more than four numbers; remove thousands separators, or {_HEADER_HINT}")
    return max(map(len, rows.values())), [index for index, cell in enumerate(cells) if _count_numbers([cell])]


def _find_header(lines: list[str], split_line: _Splitter) -> tuple[int, list[int]] | None:
    """Return the column count and the index of each of _COLUMN_NAMES, if one or two adjacent `lines` name them."""
    for names in _iterate_header_candidates([line.lstrip("#") for line in lines], split_line):
        if indices := _find_named_columns(names):
            return len(names), indices
    return None


def _iterate_header_candidates(lines: list[str], split_line: _Splitter) -> Iterator[list[str]]:
    rows = [split_line(line) for line in lines if line]
    yield from rows
    for upper, lower in pairwise(rows):  # a row of units, or of group names over merged cells
        groups: Iterator[str] = accumulate(upper + [""] * len(lower), lambda previous, name: name or previous)
        yield [f"{group} {name}" for group, name in zip(groups, lower, strict=False)]
    for split in _SPLITTERS:  # a comment need not use the delimiter of the data
        yield from (names for line in lines if line and len(names := split(line)) == 4)
    for names in rows:  # x, y, X, Y: upper case is the world's, and otherwise the pixels come first
        axes = [index for index, name in enumerate(names) if name in ("x", "y", "X", "Y")]
        axes.sort(key=lambda index: names[index].isupper())
        frames = dict(zip_longest(axes, ["pixel", "pixel", "world", "world"], fillvalue=""))
        yield [f"{frames.get(index, '')} {name}" for index, name in enumerate(names)]


def _find_named_columns(names: list[str]) -> list[int] | None:
    """Return the index in `names` of each of _COLUMN_NAMES, or None unless each occurs exactly once."""
    frames, axes = [], []
    for name in names:
        spaced = _WORD_BOUNDARY.sub(" ", name)
        words = set(re.findall(r"[a-z]+", _ABBREVIATED_NAMES.get(name.lower(), spaced.lower())))
        is_pixel, is_world = bool(words & _PIXEL_WORDS), bool(words & _WORLD_WORDS)
        frames.append("" if is_pixel == is_world else "pixel" if is_pixel else "world")
        axes.append("".join({_AXIS_BY_WORD[word] for word in words if word in _AXIS_BY_WORD}))
    # If only one coordinate system is named, the columns x and y without a name belong to the other.
    unnamed_frames = {"pixel", "world"} - {frame for frame, axis in zip(frames, axes, strict=True) if axis}
    default_frame = unnamed_frames.pop() if len(unnamed_frames) == 1 else ""
    roles = [f"{frame or default_frame}_{axis}" for frame, axis in zip(frames, axes, strict=True)]
    return list(map(roles.index, _COLUMN_NAMES)) if all(roles.count(name) == 1 for name in _COLUMN_NAMES) else None


def _choose_decimal_separator(numbers: list[tuple[int, str]], is_comma_delimited: bool) -> str:
    """Return the decimal separator that fits all `numbers`, which are pairs of a line number and a cell."""
    misfits = {
        separator: [(line, cell) for line, cell in numbers if not pattern.fullmatch(cell)]
        for separator, pattern in _NUMBER_BY_DECIMAL_SEPARATOR.items()
    }
    if all(misfits.values()):
        line, cell = min(misfits.values(), key=len)[0]
        raise ValueError(f", line {line}: {cell} has another decimal separator than the other numbers; use one for all")
    if misfits["."] or misfits[","] or is_comma_delimited:
        return "," if misfits["."] else "."
    for separator in ".,":
        if all(separator in cell for _, cell in numbers):  # formatted with three decimals
            return separator
    for line, cell in numbers:
        low, high = sorted((_parse_number(cell, separator) for separator in ".,"), key=abs)
        if low != high:
            raise ValueError(f", line {line}: {cell} could mean {low:g} or {high:g}; write {low:.4f} or {high:.0f}")
    return "."


def _parse_number(cell: str, decimal_separator: str) -> float:
    return float(re.sub(rf"[^\d{decimal_separator}eE+-]", "", cell).replace(",", "."))
