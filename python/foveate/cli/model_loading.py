"""The options for teaching from a file, and the loading of the recognizer that a command's model argument names."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from typer import Option

from foveate.cli.calibration_options import CalibrationOptions
from foveate.cli.input_files import is_model_file
from foveate.cli.options import LessonOptions, LimitOptions, OptionalBox, ThreadsOption
from foveate.io.lesson_directory import normalize_label
from foveate.io.outlines import DRAWING_SUFFIXES
from foveate.recognizer import Recognizer

# The options that also apply to a model file.
_MODEL_OPTION_NAMES = (*(field.name for field in fields(CalibrationOptions)), "threads")


@dataclass(frozen=True)
class TeachOptions(LessonOptions, CalibrationOptions):
    """The options that apply to each lesson file, and the calibration."""

    mask: Annotated[
        Path | None, Option(metavar="IMAGE", help="Teach only the pixels at which this image is not black.")
    ] = None
    from_above: Annotated[
        bool, Option("--from-above", help="Rectify the lesson images, which the calibrated camera took.")
    ] = False
    layers: Annotated[
        list[str] | None, Option(metavar="NAME", help="Read only this layer of a drawing. Repeatable.")
    ] = None

    def teach_file(
        self,
        recognizer: Recognizer,
        label: str,
        path: Path,
        roi: OptionalBox,
        limits: LimitOptions,
        view_name: str = "",
    ) -> None:
        """Teach `path` as a drawing if its suffix is in DRAWING_SUFFIXES, otherwise as an image."""
        plane, keywords = recognizer.plane, limits.to_keywords()
        keywords |= {
            "reference_angle": self.reference_angle,
            "symmetry": self.symmetry,
            "height": self.height or 0,
            "view_name": view_name,
        }
        if path.suffix.lower() not in DRAWING_SUFFIXES:
            if self.from_above and plane is None:
                raise ValueError("--from-above needs the camera's calibration; pass --plane FILE")
            lesson_plane = plane if self.from_above else None
            recognizer.teach(
                label,
                path,
                self.mask,
                roi,
                self.origin,
                plane=lesson_plane,
                orientation_roi=self.orientation_roi,
                **keywords,
            )
            return
        resolution = plane.pixels_per_unit if self.pixels_per_unit is None and plane else self.pixels_per_unit
        if resolution is None:
            raise ValueError(f"{path} is a drawing; pass --pixels-per-unit to set its size in the images")
        if self.mask or roi or self.orientation_roi:
            raise ValueError(f"{path} is a drawing, which takes no mask or roi; select its entities with --layers")
        recognizer.teach_outline(label, path, resolution, self.origin, layers=self.layers or None, **keywords)


@dataclass(frozen=True)
class ModelOptions(TeachOptions):
    """The options of a command that takes a model argument."""

    teach_label: Annotated[
        str | None, Option(metavar="LABEL", help="The label of the lesson. Default: the file name without its suffix.")
    ] = None
    teach_roi: Annotated[
        OptionalBox, Option(metavar="X Y WIDTH HEIGHT", help="Teach only this region of the lesson image.")
    ] = None
    threads: ThreadsOption = None

    def _list_lesson_flags(self) -> list[str]:
        """List the flags that are set and apply to one lesson."""
        return [
            "--" + field.name.replace("_", "-")
            for field in fields(self)
            if field.name not in _MODEL_OPTION_NAMES and getattr(self, field.name) not in (field.default, [])
        ]

    def load_recognizer(self, model: Path) -> Recognizer:
        """Load a model file, teach a directory of lesson images, or teach a single file with these options."""
        if model.is_dir() or is_model_file(model):
            if flags := " and ".join(self._list_lesson_flags()):
                model_kind = "directory" if model.is_dir() else "model file"
                raise ValueError(f"{flags} can only describe a single image or drawing, but {model} is a {model_kind}")
            recognizer = (Recognizer.from_folder if model.is_dir() else Recognizer.load)(model, threads=self.threads)
            self.apply_calibration(recognizer)
            self.apply_resolution(recognizer)
            return recognizer
        recognizer = Recognizer(self.threads)
        self.apply_calibration(recognizer)
        if model.suffix.lower() not in DRAWING_SUFFIXES:
            self.apply_resolution(recognizer)
        label = normalize_label(model.stem) if self.teach_label is None else self.teach_label
        self.teach_file(recognizer, label, model, self.teach_roi, LimitOptions())
        return recognizer
