"""The public facade. Each method documents its contract and delegates to the core or to `_operations`."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike, NDArray

from foveate import _core
from foveate._operations import checks, editing, inspection, search, teaching
from foveate._operations.state import RecognizerState, to_core_thread_count
from foveate._options import (
    ChannelOrder,
    LessonKeywords,
    LimitKeywords,
    SearchKeywords,
    expand_keyword_signature,
    to_core_options,
)
from foveate._util.formatting import format_count
from foveate._util.type_aliases import Box, NumberSequence, PathLike, PolygonSource
from foveate._util.validation import parse_path, parse_string
from foveate.annotations import AnnotatedImage
from foveate.checks import Check, RegionLike
from foveate.comparison import Comparison
from foveate.evaluation import Evaluation, TuningReport
from foveate.explanation import Explanation
from foveate.inspection_result import CheckInfo, CheckResult, InspectionResult
from foveate.io.images import ImageLike
from foveate.lessons import Lesson, from_core_lesson
from foveate.match import Match, Matches
from foveate.plane import Plane, from_core_plane, to_core_plane
lazy from foveate._operations.evaluation import evaluate_examples
lazy from foveate._operations.tuning import tune_parameters


class Recognizer:
    """Is taught each object from one image, and finds it in other images at any position, rotation and scale.

    Every method is thread-safe; a search uses the lessons that existed when it started. Invalid input raises ValueError
    or TypeError and leaves the recognizer unchanged.

    Parameters
    ----------
    threads
        The maximum number of threads for one call; None for all cores. Results do not depend on it.
    channel_order
        "rgb" or "bgr": the order of color arrays. See the property.
    """

    def __init__(self, threads: int | None = None, *, channel_order: ChannelOrder | None = None) -> None:
        self._state = RecognizerState(_core.Recognizer(to_core_thread_count(threads)))
        self.channel_order = channel_order

    @classmethod
    def _from_core(cls, core: _core.Recognizer) -> Self:
        recognizer = object.__new__(cls)
        recognizer._state = RecognizerState(core)
        return recognizer

    @classmethod
    @expand_keyword_signature
    def from_folder(
        cls,
        folder: PathLike,
        *,
        threads: int | None = None,
        channel_order: ChannelOrder | None = None,
        **limits: Unpack[LimitKeywords],
    ) -> Self:
        """Create a recognizer from a directory of images: `key.png`, or `key/*.png` for several views of "key".

        Hidden files and files that are not images are skipped. The limits, as in `teach`, apply to every label.
        """
        recognizer = cls(threads)
        recognizer.channel_order = channel_order
        teaching.teach_directory(recognizer._state, folder, limits)
        return recognizer

    @expand_keyword_signature
    def teach(
        self,
        label: str,
        image: ImageLike,
        mask: ImageLike | None = None,
        roi: NumberSequence | None = None,
        origin: NumberSequence | None = None,
        *,
        plane: Plane | None = None,
        reference_angle: float | None = None,
        symmetry: int | None = None,
        orientation_roi: NumberSequence | None = None,
        height: float = 0,
        view_name: str = "",
        **limits: Unpack[LimitKeywords],
    ) -> int:
        """Add a lesson from an image of an object, and return its view index. Teaching a label again adds a view.

        If an earlier view matches the new one, its origin, reference angle and height are the defaults of the new one.

        Parameters
        ----------
        label
            The object's name.
        image
            A path, a Pillow image or an array, tightly cropped or with a wide margin. An alpha channel segments the
            object: its boundary is the object's outline. The masked pixels of a `numpy.ma` array are invalid.
        mask
            An image of the same size; pixels are valid where it is nonzero and opaque. Its boundary is not an edge.
        roi
            (x, y, width, height) of the region of `image` to teach. The model keeps no pixel outside it.
        origin
            The (x, y) whose position matches report, in the coordinates of `image`. Default: the centroid of its area.
        plane
            The calibration of the tilted camera that took the uncropped `image`. The lesson image is then rectified.
        reference_angle
            The `angle` that the object has in `image`, in degrees. Default: 0.
        symmetry
            The order of rotational symmetry, 0 for a disk; what differs between those rotations is not learned.
            Default: detected.
        orientation_roi
            (x, y, width, height) of the region that decides between nearly symmetric rotations.
        height
            Of the object's top face above the plane, in world units. It needs a plane with a lens.
        view_name
            Identifies the view, for example by its file. It replaces the view of `label` that has this name, or else
            one with the same pixels.
        **limits
            The keywords of `find` from `scale` to `mirror`, stored for this label and all its views. The same keyword
            in a search takes precedence.

        Warns
        -----
        LookAlikeWarning
            If the lesson is indistinguishable from a lesson of another label in shape, color and size.
        """
        options = teaching.make_teach_options(
            limits,
            mask=mask,
            roi=roi,
            origin=origin,
            plane=plane,
            reference_angle=reference_angle,
            symmetry=symmetry,
            orientation_roi=orientation_roi,
            height=height,
            view_name=view_name,
        )
        return teaching.teach_image(self._state, label, image, options)

    @expand_keyword_signature
    def teach_outline(
        self,
        label: str,
        polygons: PolygonSource,
        pixels_per_unit: float = 8.0,
        origin: NumberSequence | None = None,
        *,
        layers: str | Iterable[str] | None = None,
        reference_angle: float | None = None,
        symmetry: int | None = None,
        height: float = 0,
        view_name: str = "",
        **limits: Unpack[LimitKeywords],
    ) -> int:
        """Add a lesson from a part's drawing, and return its view index. Only the silhouette is matched.

        Parameters
        ----------
        label, reference_angle, symmetry, height, view_name, **limits
            As in `teach`. `polarity` defaults to "either": the part may be brighter or darker than the background.
        polygons
            Lists of (x, y) with y down, where a polygon inside another is a hole; or the path of a DXF or SVG file.
        pixels_per_unit
            The length of one drawing unit in the searched images, in pixels, at a `scale` of 1.
        origin
            The (x, y) whose position matches report, in the drawing's coordinates. Default: the area centroid.
        layers
            The layers to read from a file, as in `read_outline`.
        """
        options = teaching.make_teach_options(
            limits, reference_angle=reference_angle, symmetry=symmetry, height=height, view_name=view_name
        )
        return teaching.teach_polygons(
            self._state, label, polygons, options, pixels_per_unit, origin=origin, layers=layers
        )

    def forget(self, label: str, view: int | None = None) -> None:
        """Remove every view of `label`, or only `view`. Later views move down by one index."""
        editing.forget_lessons(self._state, label, view)

    @expand_keyword_signature
    def update_label(self, label: str, **limits: Unpack[LimitKeywords]) -> None:
        """Change the limits of `label` that are passed, and keep its others. None clears a limit."""
        editing.update_label(self._state, label, limits)

    def rename_label(self, old: str, new: str) -> None:
        """Rename a label. Raise ValueError if `new` already exists."""
        editing.rename_label(self._state, old, new)

    @expand_keyword_signature
    def update_lesson(self, label: str, view: int, **keywords: Unpack[LessonKeywords]) -> None:
        """Change the settings of one view that are passed, and keep its others. None restores the default.

        The keywords are those of `teach`, with coordinates in the pixels of the lesson image, as in `Lesson`.
        """
        editing.update_lesson(self._state, label, view, keywords)

    @property
    def labels(self) -> list[str]:
        """The labels, in the order first taught."""
        return self._state.core.labels()

    @property
    def lessons(self) -> list[Lesson]:
        """Every view, in the order taught."""
        edge_points = self._state.edge_points
        return [from_core_lesson(values, edge_points) for values in self._state.core.lessons()]

    @property
    def threads(self) -> int:
        """The maximum number of threads that one call uses."""
        return self._state.core.threads()

    @property
    def plane(self) -> Plane | None:
        """The default `plane` of a search. It can be set, and is saved with the lessons."""
        core_plane = self._state.core.plane()
        return None if core_plane is None else from_core_plane(core_plane)

    @plane.setter
    def plane(self, plane: Plane | None) -> None:
        self._state.core.set_plane(to_core_plane(plane))

    @property
    def channel_order(self) -> ChannelOrder | None:
        """The order of color arrays, "rgb" or "bgr"; files and Pillow images need none. It is saved with the lessons.

        Setting it also applies to the lessons that were taught from arrays while it was None. While it is None, arrays
        count as RGB, and searching one raises ValueError if swapping red and blue would change a label.
        """
        return editing.get_channel_order(self._state)

    @channel_order.setter
    def channel_order(self, order: ChannelOrder | None) -> None:
        editing.set_channel_order(self._state, order)

    @expand_keyword_signature
    def find(self, image: ImageLike, **keywords: Unpack[SearchKeywords]) -> Matches:
        """Find every taught object in `image`. Return the matches, best first; the list is empty if there are none.

        If a keyword from `scale` to `mirror` is None, the label's value or the default applies.

        Parameters
        ----------
        image
            A path, a Pillow image or an array: grayscale, RGB or RGBA, of any dtype, strides and range.
        scale
            (low, high) relative to the lesson, within 0.1 to 10. Default: (0.4, 2.5). A number fixes the scale.
        angle
            (low, high) in degrees, which may cross 180: (170, 190). Default: the full circle. A number fixes the angle.
        angle_period
            The period with which `angle` repeats, a divisor of 360: `angle=0, angle_period=90` allows four rotations.
        min_score
            The minimum score of a match, 0 to 1. Default: 0.6.
        min_coverage, max_clutter, min_correlation
            Limits on those fields of a match. Default: none.
        polarity
            The sign of the contrast: "same" as the lesson's (the default), "either" (the whole object may be inverted)
            or "ignore" (each edge may be inverted).
        mirror
            Whether to also find mirrored objects, such as parts that lie face down. Default: False.
        labels
            Report only these labels. The others still take part in the selection, so an object of a similar label is
            not reported as one of these.
        roi
            (x, y, width, height) of the region to search. Coordinates remain those of the whole image.
        max_matches
            The maximum number of matches to report, best first.
        timeout
            The number of seconds after which the search raises TimeoutError.
        plane
            Search the rectified image, and also report `Match.world`. Default: the recognizer's `plane`.
        fit
            "affine" or "homography" refits each match with that transform, for a tilt that is not calibrated.
        search
            "fast" tries the poses that descriptors propose, "exhaustive" every pose of every lesson, and "auto" every
            pose where that is affordable.
        mask
            An image of the same size; pixels are valid where it is nonzero and opaque. The masked pixels of a
            `numpy.ma` image are invalid too.
        """
        return search.find_matches(self._state, image, to_core_options(keywords))

    @expand_keyword_signature
    def recognize(self, image: ImageLike, **keywords: Unpack[SearchKeywords]) -> Match | None:
        """Return the one match that best explains `image`, or None.

        The keywords are those of `find`. With `min_score=0`, the best candidate is returned however low it scores.
        """
        return search.find_best_match(self._state, image, to_core_options(keywords))

    @expand_keyword_signature
    def find_many(self, images: Iterable[ImageLike], **keywords: Unpack[SearchKeywords]) -> Iterator[Matches]:
        """Yield the result of `find` for each of `images`, lazily and in order, with one image on each thread.

        At most 4 images per thread are prefetched, so `images` may be infinite, and it may reuse one buffer. With
        several threads, another one iterates over `images`, so a result does not wait for the next image. An invalid
        image raises after all earlier results. The keywords are those of `find`; `timeout` applies to each image.
        """
        return search.find_in_batch(self._state, images, keywords)

    @expand_keyword_signature
    def explain(
        self,
        image: ImageLike,
        *,
        at: NumberSequence | None = None,
        thorough: bool = True,
        **keywords: Unpack[SearchKeywords],
    ) -> Explanation:
        """Return the matches of `find` with these keywords, the rejected candidates, and the reason for each rejection.

        It searches again with wider limits, to name the keyword that would accept a near miss. With `thorough=False`,
        it returns only the candidates of the requested search, and no `fixations`. `timeout` applies to each search.

        With `at=(x, y)`, it explains why nothing, or something else, was reported at that point: it tries every pose
        near it, and keeps only the candidates whose boxes contain it. `thorough` is then ignored.
        """
        return inspection.explain_search(self._state, image, to_core_options(keywords), thorough, at)

    def reconstruct(self, match: Match) -> NDArray[Any]:
        """Return the lesson image of `match` as an array: the complete object, even if the match is occluded."""
        return inspection.get_lesson_image(self._state, match)

    def compare(
        self,
        image: ImageLike,
        match: Match,
        *,
        region: RegionLike | None = None,
        min_area: float = 0,
        threshold: float | None = None,
        tolerance: float | None = None,
    ) -> Comparison:
        """Align `image` with the lesson of `match`, compensate for illumination, and find the differences.

        Parameters
        ----------
        region
            (x, y, width, height) or a mask, in the lesson image. Default: all of the `roi` and `mask` that were taught.
            Without those, the object, its holes and a margin, or the whole lesson if the object reaches its border.
        min_area
            Of a reported defect, in pixels of the lesson image.
        threshold
            The minimum difference of a defect, as a fraction of the object's contrast. Default: 0.25. Noise raises it.
        tolerance
            The maximum displacement of an edge, in pixels of the lower-resolution image. Default: 0.6 to 3, depending
            on the typical displacement of the object's edges in this image.
        """
        return inspection.compare_with_lesson(
            self._state, image, match, region=region, min_area=min_area, threshold=threshold, tolerance=tolerance
        )

    @expand_keyword_signature
    def teach_variation(
        self,
        label: str,
        images: Iterable[ImageLike],
        *,
        region: RegionLike | None = None,
        **keywords: Unpack[SearchKeywords],
    ) -> int:
        """Learn from images of good parts which differences `compare` accepts where. Return the number of parts.

        Calls accumulate. `region` is as in `compare`, and the other keywords are those of `find`. Only the best match
        of each image is used, unless `max_matches` is set. An image without a match raises ValueError.
        """
        return checks.teach_variation(self._state, label, images, to_core_options(keywords), region)

    def forget_variation(self, label: str) -> None:
        """Remove what `teach_variation` learned for `label`."""
        _core.forget_variation(self._state.core, parse_string(label, "label"))

    def add_check(self, label: str, name: str, check: Check, *, view: int = 0) -> None:
        """Store a gauge or a `DefectCheck` with `label`, replacing the check of the same `name` and `view`.

        Its geometry is in the lesson image of `view`. A gauge that finds no edge in that image raises ValueError.
        """
        checks.add_check(self._state, label, name, check, view)

    def remove_check(self, label: str, name: str) -> None:
        """Remove the check `name` from every view of `label`."""
        _core.remove_check(self._state.core, parse_string(label, "label"), parse_string(name, "name"))

    def list_checks(self, label: str) -> list[CheckInfo]:
        """Return the (name, view, check) of each check of `label`, in the order added."""
        return checks.list_checks(self._state, label)

    def inspect_match(self, image: ImageLike, match: Match, *, plane: Plane | None = None) -> InspectionResult:
        """Evaluate the checks of the label of `match` in `image`. `plane` defaults to the recognizer's.

        A check that was not added for the view of `match` fails, unless it is a `DefectCheck` without a region.
        """
        return checks.inspect_match(self._state, image, match, plane)

    def evaluate_check(
        self, image: ImageLike, match: Match, check: Check, *, plane: Plane | None = None
    ) -> CheckResult:
        """Evaluate one check without storing it. Its geometry is in the lesson image of `match`."""
        return checks.evaluate_check(self._state, image, match, check, plane)

    def measure_clearance(
        self,
        image: ImageLike,
        match: Match,
        polygons: Iterable[ArrayLike],
        *,
        threshold: float | None = None,
        background: ImageLike | None = None,
    ) -> float:
        """Return the fraction of the area of `polygons` that is free background. The outside of the image is not.

        Parameters
        ----------
        polygons
            Lists of (x, y) in the lesson image, such as the footprints of a gripper's fingers.
        threshold
            The minimum difference of an obstacle from the background, as a fraction of the object's contrast.
            Default: 0.15. Noise raises it.
        background
            An image of the same scene without objects, for a background that is not uniform.
        """
        return inspection.measure_clearance(
            self._state, image, match, polygons, threshold=threshold, background=background
        )

    def unexplained(
        self,
        image: ImageLike,
        matches: Iterable[Match] | Match | None,
        *,
        roi: NumberSequence | None = None,
        min_size: float | None = None,
    ) -> list[Box]:
        """Return the boxes of the objects that are not in `matches`, largest first. Needs a fairly uniform background.

        Parameters
        ----------
        roi
            (x, y, width, height) of the region to examine, for example to exclude the border of a tray.
        min_size
            The minimum length of a box's longer side, in pixels. Default: a fifth of the smallest lesson or match.
        """
        return inspection.find_unexplained_objects(self._state, image, matches, roi=roi, min_size=min_size)

    @expand_keyword_signature
    def evaluate_examples(self, examples: Iterable[AnnotatedImage], **keywords: Unpack[SearchKeywords]) -> Evaluation:
        """Compare the result of `find` with these keywords to the annotations of `examples`. Nothing is changed."""
        return evaluate_examples(self._state, examples, keywords)

    @expand_keyword_signature
    def tune_parameters(
        self,
        examples: Iterable[AnnotatedImage],
        *,
        average_lessons: bool = True,
        add_views: bool = False,
        **keywords: Unpack[SearchKeywords],
    ) -> TuningReport:
        """Adapt each label to a few annotated images. The result on those images is never worse than before.

        Parameters
        ----------
        average_lessons
            Whether a label's only lesson may be replaced by its mean with the true objects, if limits are not enough.
        add_views
            Whether true objects that still score low may be taught as further views, which slow the search.
        **keywords
            Those of the searches that will follow. They are not saved, and not tuned.
        """
        return tune_parameters(self._state, examples, keywords, average_lessons=average_lessons, add_views=add_views)

    def save(self, path: PathLike) -> None:
        """Write every lesson and setting to a model file. An existing file is replaced atomically."""
        self._state.core.save(parse_path(path))

    @classmethod
    def load(cls, path: PathLike, *, threads: int | None = None) -> Self:
        """Read a model file. Raise ValueError if it is corrupt, has a newer format version or is not a model file."""
        return cls._from_core(_core.Recognizer.load(parse_path(path), to_core_thread_count(threads)))

    def __getstate__(self) -> tuple[bytes, int]:
        return self._state.core.to_bytes(), self._state.core.requested_threads()

    def __setstate__(self, state: tuple[bytes, int]) -> None:
        self._state = RecognizerState(_core.Recognizer.from_bytes(*state))

    def __copy__(self) -> Self:
        """Return an independent recognizer. The lessons are immutable and shared, so no pixels are copied."""
        return self._from_core(self._state.core.copy())

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __repr__(self) -> str:
        labels = self.labels
        preview = ", ".join(map(repr, labels[:5])) + ", ..." * (len(labels) > 5)
        return f"<foveate.Recognizer of {format_count(len(labels), 'label')}{': ' * bool(labels)}{preview}>"
