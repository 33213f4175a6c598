"""The readers of annotation files: COCO, YOLO, and the CSV and JSON output of `foveate find`."""

import csv
import io
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
lazy import yaml

from foveate._util.formatting import unescape_formula
from foveate._util.rgb_array import mark_as_rgb
from foveate._util.type_aliases import PathLike
from foveate._util.validation import parse_path
from foveate.annotations import AnnotatedImage, AnnotatedObject
from foveate.io.image_directory import IMAGE_SUFFIXES
from foveate.io.images import read_image
from foveate.io.text_files import decode_text

_CLASS_FILE_NAMES = ("data.yaml", "classes.txt")
_REQUIRED_COLUMNS = ("image", "label", "x", "y")
_PIXEL_CENTER_OFFSET = 0.5  # COCO and YOLO count from the corner of the first pixel

type _ObjectsByPage = Mapping[tuple[str, int], list[AnnotatedObject]]
"""The objects of each (file name, page index)."""


def read_annotations(path: PathLike, image_directory: PathLike | None = None) -> list[AnnotatedImage]:
    """Read a COCO file, a YOLO directory, or the CSV or JSON output of `foveate find`.

    Image names are relative to `image_directory`. By default they are looked up beside the annotations, in `images`
    there, and in the working directory. Raises ValueError if the content is invalid or an image is missing.
    """
    path = Path(parse_path(path))
    roots = [] if image_directory is None else [Path(parse_path(image_directory))]
    try:
        if path.is_dir() or path.name in _CLASS_FILE_NAMES:
            examples = list(_read_yolo(path if path.is_dir() else path.parent, roots))
        else:
            text = _read_text(path)
            if text.lstrip().startswith(("{", "[")):
                examples = list(_parse_json(text, roots, path.parent))
            else:
                examples = list(_make_examples(_parse_csv(text), roots or [Path(), path.parent]))
    except KeyError as error:
        raise ValueError(f"{path}: {error} is missing; pass COCO, YOLO or the output of foveate find") from None
    except (ValueError, TypeError, AttributeError, csv.Error, yaml.YAMLError) as error:
        raise ValueError(f"{path}: {error}") from None
    if not examples:
        raise ValueError(f"{path} lists no images")
    return examples


def _read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


def _parse_csv(text: str) -> _ObjectsByPage:
    header = text.partition("\n")[0]
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=header.count), restval="")
    reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
    if missing_columns := [name for name in _REQUIRED_COLUMNS if name not in reader.fieldnames]:
        raise ValueError(f"the header has no column {missing_columns[0]}; name {', '.join(_REQUIRED_COLUMNS)}")

    def parse_cell(row: dict[str, str], name: str) -> float:
        try:
            return float(row[name].replace(",", "."))
        except ValueError:
            raise ValueError(f"line {reader.line_num}: {name} is {row[name]!r}; write a number") from None

    objects = defaultdict[tuple[str, int], list[AnnotatedObject]](list)
    for row in reader:
        if any(row.get(None, ())):
            raise ValueError(f"line {reader.line_num} has more cells than the header")
        has_object = any(row[name].strip() for name in ("label", "x", "y"))
        if not row["image"]:
            if has_object:
                raise ValueError(f"line {reader.line_num}: image is empty; write the name of the image file")
            continue
        page_index = int(parse_cell(row, "page")) if row.get("page") else 0
        page_objects = objects[unescape_formula(row["image"]), page_index]
        if has_object:
            angle = parse_cell(row, "angle") if row.get("angle", "").strip() else None
            x, y = parse_cell(row, "x"), parse_cell(row, "y")
            page_objects.append(AnnotatedObject(unescape_formula(row["label"]), x, y, angle))
    return objects


def _parse_json(text: str, roots: list[Path], directory: Path) -> Iterator[AnnotatedImage]:
    """Parse COCO, or records of `foveate find`: one after another, however they are indented, or in a list."""
    records, decoder, offset, text = [], json.JSONDecoder(), 0, text.rstrip()
    while offset < len(text):
        if text[offset].isspace():
            offset += 1
        else:
            value, offset = decoder.raw_decode(text, offset)
            records += value if isinstance(value, list) else [value]
    if len(records) == 1 and "annotations" in records[0]:
        return _make_examples(_parse_coco(records[0]), roots or [directory, directory / "images", Path()])
    objects = defaultdict[tuple[str, int], list[AnnotatedObject]](list)
    for record in records:
        objects[record["image"], record.get("page", 0)] += [
            AnnotatedObject(match["label"], match["x"], match["y"], match.get("angle")) for match in record["matches"]
        ]
    return _make_examples(objects, roots or [Path(), directory])


def _parse_coco(document: dict[str, Any]) -> _ObjectsByPage:
    labels = {category["id"]: category["name"] for category in document["categories"]}
    pages = {image["id"]: (image["file_name"], image.get("page", 0)) for image in document["images"]}
    objects: dict[tuple[str, int], list[AnnotatedObject]] = {page: [] for page in pages.values()}
    for annotation in document["annotations"]:
        if annotation.get("iscrowd"):
            raise ValueError(f"annotation {annotation.get('id')} is a crowd; give each object its own box")
        left, top, width, height = annotation["bbox"]
        truth = _make_box_object(labels[annotation["category_id"]], left + width / 2, top + height / 2)
        objects[pages[annotation["image_id"]]].append(truth)
    return objects


def _read_yolo(directory: Path, roots: list[Path]) -> Iterator[AnnotatedImage]:
    labels = _read_class_names(directory)
    for label_path in sorted(directory.rglob("*.txt")):
        relative_path = label_path.relative_to(directory)
        is_outside_labels = (directory / "labels").is_dir() and relative_path.parts[0] != "labels"
        if label_path.name == "classes.txt" or is_outside_labels or label_path.name.startswith("."):
            continue
        # Ultralytics replaces the last component "labels" with "images".
        sibling_path = Path("/images/".join(label_path.absolute().as_posix().rsplit("/labels/", 1)))
        relative_path = Path(relative_path.as_posix().removeprefix("labels/"))
        stems = [root / relative_path for root in roots] or [sibling_path, label_path]
        suffixes = [variant for suffix in sorted(IMAGE_SUFFIXES) for variant in (suffix, suffix.upper())]
        image_path = _find_image(relative_path, (stem.with_suffix(suffix) for stem in stems for suffix in suffixes))
        size = read_image(image_path).shape[::-1]
        objects = []
        for number, line in enumerate(_read_text(label_path).splitlines(), 1):
            if cells := line.split():
                try:
                    objects.append(_parse_yolo_line(cells, labels, size))
                except ValueError as error:
                    raise ValueError(f"{relative_path}, line {number}: {error}") from None
        yield AnnotatedImage(image_path, objects)


def _read_class_names(directory: Path) -> dict[int, str]:
    if (path := directory / "data.yaml").is_file():
        names = yaml.load(_read_text(path), yaml.BaseLoader)["names"]  # this loader keeps every scalar a string
    elif (path := directory / "classes.txt").is_file():
        names = _read_text(path).splitlines()
    else:
        raise ValueError("the directory has neither data.yaml nor classes.txt to name the YOLO classes")
    return {int(index): name for index, name in (names.items() if isinstance(names, dict) else enumerate(names))}


def _parse_yolo_line(cells: list[str], labels: dict[int, str], image_size: tuple[int, ...]) -> AnnotatedObject:
    """Parse a box, an oriented box or a polygon. A last odd value is a confidence."""
    class_index, values = int(cells[0]), [float(cell) for cell in cells[1:]]
    if class_index not in labels or len(values) < 4:
        raise ValueError(f"expected a class index below {len(labels)} and at least 4 coordinates")
    points = np.reshape(values[: len(values) // 2 * 2], (-1, 2)) * image_size
    center = points[0] if len(points) == 2 else (points.min(axis=0) + points.max(axis=0)) / 2
    return _make_box_object(labels[class_index], *center)


def _make_box_object(label: str, x: float, y: float) -> AnnotatedObject:
    return AnnotatedObject(label, x - _PIXEL_CENTER_OFFSET, y - _PIXEL_CENTER_OFFSET, is_box_center=True)


def _make_examples(objects_by_page: _ObjectsByPage, roots: list[Path]) -> Iterator[AnnotatedImage]:
    for (name, page_index), objects in objects_by_page.items():
        path = _find_image(name, (root / name for root in roots))
        if page_index == 0:
            yield AnnotatedImage(path, objects)
        else:
            pixels = mark_as_rgb(read_image(path, page_index, color=True))
            yield AnnotatedImage(pixels, objects, name=f"{path}, page {page_index}")


def _find_image(name: PathLike, paths: Iterable[Path]) -> Path:
    if (path := next(filter(Path.is_file, paths), None)) is None:
        raise ValueError(
            f"cannot find the image for {os.fspath(name)}; pass its directory as image_directory (--images)"
        )
    return path
