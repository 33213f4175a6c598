"""Writers of COCO and YOLO annotations, alone or as a dataset with its images."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, override

import numpy as np
from numpy.typing import NDArray
lazy import yaml
lazy from PIL import Image

from foveate._util.formatting import escape_unprintable
from foveate.cli.console import print_diagnostic
from foveate.cli.input_files import InputPage
from foveate.cli.match_writers import MatchWriter, PageResult
from foveate.cli.output_files import ProtectedFiles, encode_png, write_bytes
from foveate.match import Match
lazy from foveate.cli.annotation_geometry import compute_oriented_box, compute_visible_region
lazy from foveate.visualization.display import to_display_image

YOLO_DIRECTORY_ERROR = "the YOLO formats have a file for each image; pass --output DIRECTORY or --dataset DIRECTORY"
_COPIED_SUFFIXES = frozenset({".png", ".jpg", ".jpeg"})  # the formats that every annotation tool and browser reads
_VALIDATION_INTERVAL = 5  # one image in this many is for validation


@dataclass(frozen=True)
class ExportDirectory:
    path: Path
    is_dataset: bool  # whether it also receives the images
    overwrite: bool
    protected_files: ProtectedFiles

    def write_file(self, name: str, content: str | bytes) -> None:
        self.protected_files.check_output_paths(path := self.path / name)
        write_bytes(content.encode() if isinstance(content, str) else content, path, self.overwrite)

    def write_image(self, subdirectory: str, result: PageResult) -> str:
        """Write the image of `result` to a dataset, and return its path relative to `subdirectory`."""
        assert result.dataset_image is not None
        suffix, content = result.dataset_image
        self.write_file(f"{subdirectory}/{result.page.output_stem}{suffix}", content)
        return result.page.output_stem + suffix


def encode_dataset_image(page: InputPage, pixels: NDArray[Any]) -> tuple[str, bytes]:
    """Return the suffix and content of an 8-bit PNG or JPEG as they are, and of any other page as an 8-bit PNG."""
    suffix = page.path.suffix.lower()
    if suffix in _COPIED_SUFFIXES and page.page_index is None and pixels.dtype == np.uint8:
        return suffix, page.path.read_bytes()
    return ".png", encode_png(Image.fromarray(to_display_image(pixels)))


class CocoWriter(MatchWriter):
    """Writes one document after the last page, to standard output or, with the images, to `dataset`."""

    def __init__(self, labels: list[str], dataset: ExportDirectory | None) -> None:
        self._category_ids = {label: category_id for category_id, label in enumerate(labels, 1)}
        self._dataset = dataset
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    @override
    def write_result(self, result: PageResult) -> None:
        page = result.page
        image: dict[str, Any] = {"id": len(self._images) + 1, "file_name": page.relative_name}
        if self._dataset is not None:
            image["file_name"] = self._dataset.write_image("images", result)
        elif page.page_index is not None:
            image["page"] = page.page_index
            if page.page_index == 1:
                print_diagnostic(f"warning: the pages of {page.path} have one file_name; --dataset writes each page")
        self._images.append(image | {"width": result.width, "height": result.height})
        for match in result.matches:
            if (region := compute_visible_region(match, result.width, result.height)).is_empty:
                continue
            left, top, right, bottom = region.bounds
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image["id"],
                    "category_id": self._category_ids[match.label],
                    "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
                    "segmentation": [np.ravel(part.exterior.coords[:-1]).round(2).tolist() for part in region.geoms],
                    "area": round(region.area, 2),
                    "iscrowd": 0,
                    "score": round(match.score, 4),
                }
            )

    @override
    def finish_output(self) -> None:
        categories = [{"id": category_id, "name": label} for label, category_id in self._category_ids.items()]
        document = {"info": {}, "images": self._images, "annotations": self._annotations, "categories": categories}
        if self._dataset is None:
            print(json.dumps(document))
        else:
            self._dataset.write_file("annotations.json", json.dumps(document) + "\n")


class YoloWriter(MatchWriter):
    """Writes classes.txt, data.yaml and a label file per page to `directory`, or one page to standard output."""

    def __init__(
        self, labels: list[str], is_oriented: bool, directory: ExportDirectory | None, image_root: Path | None
    ) -> None:
        self._class_indices = {label: index for index, label in enumerate(labels)}
        self._is_oriented = is_oriented
        self._directory = directory
        self._image_root = image_root
        self._page_count = 0
        if directory is not None:
            directory.write_file("classes.txt", "".join(f"{escape_unprintable(label)}\n" for label in labels))

    @override
    def write_result(self, result: PageResult) -> None:
        text = "".join(self._format_line(match, result.width, result.height) for match in result.matches)
        self._page_count += 1
        if self._directory is None:
            if self._page_count > 1:
                raise ValueError(YOLO_DIRECTORY_ERROR)
            sys.stdout.write(text)
        elif self._directory.is_dataset:
            subset = self._choose_subset(self._directory, result.page)
            # The label comes first, since an image without one would be trained on as background.
            self._directory.write_file(f"labels/{subset}/{result.page.output_stem}.txt", text)
            self._directory.write_image(f"images/{subset}", result)
        else:
            _write_label_file(self._directory, result.page, text)

    @override
    def finish_output(self) -> None:
        if (directory := self._directory) is None:
            return
        if directory.is_dataset:
            train, val = "images/train", "images/val" if (directory.path / "images/val").is_dir() else "images/train"
        elif self._image_root is not None and directory.path.resolve() == _get_label_directory(self._image_root):
            train = val = Path(os.path.relpath(self._image_root.resolve(), directory.path.resolve())).as_posix()
        else:
            train = val = ""
            print_diagnostic(f"warning: Ultralytics does not look for labels in {directory.path}; use --dataset for it")
        # Double quotes keep a label such as 1e3 a string in every YAML version.
        document = {"train": train, "val": val} if train else {}
        text = yaml.safe_dump(document | {"names": [*self._class_indices]}, default_style='"', allow_unicode=True)
        directory.write_file("data.yaml", text)

    def _format_line(self, match: Match, width: int, height: int) -> str:
        if self._is_oriented:
            points = compute_oriented_box(match, width, height)
        elif (region := compute_visible_region(match, width, height)).is_empty:
            return ""
        else:
            low, high = np.reshape(region.bounds, (2, 2))
            points = np.array([(low + high) / 2, high - low])
        values = " ".join(f"{value:z.6f}" for value in (points / (width, height)).flat)
        return f"{self._class_indices[match.label]} {values}\n"

    def _choose_subset(self, dataset: ExportDirectory, page: InputPage) -> str:
        """Return "train" or "val". A page that an earlier run wrote keeps its subset, so that it is not in both."""
        for subset in ("train", "val"):
            if (dataset.path / f"labels/{subset}/{page.output_stem}.txt").exists():
                return subset
        return "val" if self._page_count % _VALIDATION_INTERVAL == 2 else "train"


def _write_label_file(directory: ExportDirectory, page: InputPage, text: str) -> None:
    if page.output_stem.casefold() == "classes":
        raise ValueError("its label file would replace classes.txt; rename the image, or use --dataset")
    directory.write_file(f"{page.output_stem}.txt", text)
    if page.output_stem != os.path.splitext(page.relative_name)[0] and not page.page_index:
        print_diagnostic(
            f"warning: no YOLO reader will pair {page.output_stem}.txt with {page}, whose stem is not unique; "
            "--dataset writes images with matching names"
        )


def _get_label_directory(image_root: Path) -> Path:
    """Return where Ultralytics looks: the same path, with its last component "images", if any, as "labels"."""
    return Path("/labels/".join(f"{image_root.resolve().as_posix()}/".rsplit("/images/", 1)))
