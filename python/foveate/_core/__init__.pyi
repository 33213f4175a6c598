from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Any, Self, type_check_only

import numpy as np
from numpy.typing import NDArray

type _Pair = tuple[float, float]
type _Box = tuple[int, int, int, int]

VERSION: str
MAX_PIXEL_COUNT: int

def write_file(path: Path, content: bytes, /) -> None: ...
def check_image_size(width: int, height: int, parameter_name: str, /) -> None: ...
def flatten_alpha(image: NDArray[Any], /) -> NDArray[np.float32]: ...
def get_score_parameters() -> dict[str, float]: ...
def compute_scores(rows: NDArray[np.float32], weights: dict[str, float], /) -> NDArray[np.float32]: ...

class Polarity(Enum):
    same = 0
    either = 1
    ignore = 2

class MatchOrder(Enum):
    score = 0
    x = 1
    y = 2
    rows = 3
    columns = 4
    occlusion = 5

class Fit(Enum):
    similarity = 0
    affine = 1
    homography = 2

class SearchStrategy(Enum):
    auto = 0
    fast = 1
    exhaustive = 2

class LensModel(Enum):
    pinhole = 0
    fisheye = 1

class Lens:
    camera_matrix: list[float]
    distortion: list[float]
    model: LensModel
    def __init__(self, camera_matrix: list[float], distortion: list[float], model: LensModel, /) -> None: ...
    def distort(self, points: NDArray[np.float64], /) -> NDArray[np.float64]: ...
    def undistort(self, points: NDArray[np.float64], /) -> NDArray[np.float64]: ...

def project_points(projection: tuple[list[float], Lens], points: NDArray[np.float64], /) -> NDArray[np.float64]: ...

class ChannelOrder(Enum):
    rgb = 0
    bgr = 1

class Plane:
    matrix: list[float]
    anchor: _Pair
    pixels_per_unit: float
    lens: Lens | None
    image_size: tuple[int, int] | None
    pixel_points: list[_Pair]
    world_points: list[_Pair]
    residuals: list[float]
    def __init__(
        self,
        matrix: list[float],
        anchor: _Pair | None,
        pixels_per_unit: float,
        lens: Lens | None,
        image_size: tuple[int, int] | None,
        pixel_points: list[_Pair],
        world_points: list[_Pair],
        /,
    ) -> None: ...
    @staticmethod
    def from_points(
        pixels: list[_Pair],
        world: list[_Pair],
        pixels_per_unit: float | None,
        lens: Lens | None,
        image_size: tuple[int, int] | None,
        max_residual: float | None,
        /,
    ) -> Plane: ...
    def camera_position(self) -> list[float]: ...
    def offset_by(self, height: float, /) -> Plane: ...
    def to_world(self, pixels: NDArray[np.float64], height: float, /) -> NDArray[np.float64]: ...
    def to_pixels(self, world: NDArray[np.float64], height: float, /) -> NDArray[np.float64]: ...
    def to_world_angle(self, angle: float, /) -> float: ...

class Limits:
    scale: _Pair | None
    angle: _Pair | None
    angle_period: float | None
    min_score: float | None
    min_coverage: float | None
    max_clutter: float | None
    min_correlation: float | None
    polarity: Polarity | None
    mirror: bool | None

@type_check_only
class MaskedOptions:
    limits: Limits
    roi: _Box | None
    plane: Plane | None
    def copy_mask(self) -> NDArray[Any] | None: ...
    def replace_mask(self, mask: NDArray[Any], /) -> Self: ...

class TeachOptions(MaskedOptions):
    origin: _Pair | None
    reference_angle: float | None
    symmetry: int | None
    orientation_roi: _Box | None
    height: float
    view_name: str

class LessonSettings:
    origin: _Pair | None
    reference_angle: float
    symmetry: int | None
    orientation_roi: _Box | None
    height: float

class FindOptions(MaskedOptions):
    labels: list[str] | None
    max_matches: int | None
    timeout: float | None
    fit: Fit
    search: SearchStrategy

class Recognizer:
    def __init__(self, thread_count: int, /) -> None: ...
    def copy(self) -> Recognizer: ...
    def teach(self, label: str, image: NDArray[Any], options: TeachOptions, /) -> tuple[int, list[str]]: ...
    def teach_outline(
        self,
        label: str,
        polygons: list[list[_Pair]],
        pixels_per_unit: float,
        origin: _Pair | None,
        options: TeachOptions,
        /,
    ) -> tuple[int, list[str]]: ...
    def plane(self) -> Plane | None: ...
    def set_plane(self, plane: Plane | None, /) -> None: ...
    def channel_order(self) -> ChannelOrder | None: ...
    def set_channel_order(self, order: ChannelOrder | None, /) -> None: ...
    def forget_label(self, label: str, /) -> None: ...
    def forget_view(self, label: str, view: int, /) -> None: ...
    def label_limits(self, label: str, /) -> Limits: ...
    def update_label(self, label: str, limits: Limits, /) -> None: ...
    def rename_label(self, label: str, new_label: str, /) -> None: ...
    def lesson_settings(self, label: str, view: int, /) -> LessonSettings: ...
    def update_lesson(self, label: str, view: int, settings: LessonSettings, /) -> None: ...
    def save(self, path: str, /) -> None: ...
    @staticmethod
    def load(path: str, thread_count: int, /) -> Recognizer: ...
    def to_bytes(self) -> bytes: ...
    @staticmethod
    def from_bytes(model: bytes, thread_count: int, /) -> Recognizer: ...
    def requested_threads(self) -> int: ...
    def labels(self) -> list[str]: ...
    def lessons(self) -> list[tuple[Any, ...]]: ...
    def edge_points(self, label: str, view: int, /) -> NDArray[np.float64]: ...
    def threads(self) -> int: ...
    def find(
        self,
        image: NDArray[Any],
        options: FindOptions,
        thread_count: int | None,
        heartbeat: Callable[[], None] | None,
        /,
    ) -> list[tuple[Any, ...]]: ...
    def recognize(self, image: NDArray[Any], options: FindOptions, /) -> tuple[Any, ...] | None: ...

def compute_box(match: tuple[Any, ...], /) -> _Box: ...
def explain(
    core: Recognizer, image: NDArray[Any], options: FindOptions, thorough: bool, at: _Pair | None, /
) -> tuple[Any, ...]: ...
def locate(
    template: NDArray[Any],
    image: NDArray[Any],
    options: FindOptions,
    thread_count: int,
    channel_order: ChannelOrder | None,
    is_best_only: bool,
    /,
) -> list[tuple[Any, ...]]: ...
def reconstruct(core: Recognizer, match: tuple[Any, ...], /) -> NDArray[Any]: ...
def find_defects(
    core: Recognizer,
    image: NDArray[Any],
    match: tuple[Any, ...],
    threshold: float | None,
    tolerance: float | None,
    region: _Box | NDArray[Any] | None,
    min_area: float,
    /,
) -> tuple[list[tuple[Any, ...]], float, Callable[[], tuple[NDArray[np.float32], ...]]]: ...
def teach_variation(
    core: Recognizer,
    label: str,
    get_next_image: Callable[[], NDArray[Any] | None],
    options: FindOptions,
    region: _Box | NDArray[Any] | None,
    /,
) -> int: ...
def forget_variation(core: Recognizer, label: str, /) -> None: ...
def add_check(core: Recognizer, label: str, name: str, check: tuple[int, Any], view: int, /) -> None: ...
def remove_check(core: Recognizer, label: str, name: str, /) -> None: ...
def list_checks(core: Recognizer, label: str, /) -> list[tuple[str, int | None, int, tuple[Any, ...]]]: ...
def inspect_match(
    core: Recognizer, image: NDArray[Any], match: tuple[Any, ...], plane: Plane | None, /
) -> tuple[bool, list[tuple[Any, ...]]]: ...
def evaluate_check(
    core: Recognizer, image: NDArray[Any], match: tuple[Any, ...], check: tuple[int, Any], plane: Plane | None, /
) -> tuple[Any, ...]: ...
def get_contour(core: Recognizer, label: str, view: int, /) -> NDArray[np.float64]: ...
def measure_clearance(
    core: Recognizer,
    image: NDArray[Any],
    match: tuple[Any, ...],
    polygons: list[list[_Pair]],
    threshold: float | None,
    background: NDArray[Any] | None,
    /,
) -> float: ...
def compute_match_order(keys: list[tuple[float, float, float, float, Any]], order: MatchOrder, /) -> list[int]: ...
def unexplained(
    core: Recognizer, image: NDArray[Any], matches: list[tuple[Any, ...]], roi: _Box | None, min_size: float | None, /
) -> list[_Box]: ...
