"""Drawing of matches on the searched image."""

import math
from collections.abc import Iterable

from PIL import Image

from foveate import _core
from foveate._util.type_aliases import NumberSequence, PathLike
from foveate._util.validation import parse_optional_box, parse_optional_count
from foveate.io.images import ImageLike, to_pixel_array
from foveate.match import Match, Matches, to_match_list
from foveate.visualization.display import to_display_image
from foveate.visualization.overlay import Overlay

# Light colors, which contrast with the dark halo of a line and with the dark text of a tag.
_PALETTE = (
    *("#00e5ff", "#ff79d1", "#a8ff3e", "#ffd400", "#ff8f4d", "#b79bff"),
    *("#3dffb0", "#6db3ff", "#ff8080", "#fff59d", "#f0b8ff", "#b2f5ea"),
)
_UNEXPLAINED_COLOR = "#ff3b30"
_MIN_IMAGE_SIZE = 200  # pixels on the longer side; a smaller image is enlarged by default, so that a tag fits
_MIN_FONT_SIZE = 12  # pixels
# The font size is at most the longer side divided by this, which is legible when the image is fitted to a screen.
_TEXT_LINES_PER_IMAGE = 72


def draw(
    image: ImageLike,
    matches: Iterable[Match] | Match | None,
    *,
    unexplained: Iterable[NumberSequence] = (),
    font: PathLike | None = None,
    zoom: int | None = None,
) -> Image.Image:
    """Draw the lesson edges, box, axes, label and score of each match on a copy of `image`, with a color per label.

    If a tag for each match would cover too much of the objects, each label gets one tag, with its match count.

    Parameters
    ----------
    image
        The searched image. One with more than 8 bits per channel is stretched to the displayable range.
    matches
        The result of `find` or `recognize`, or any iterable of matches.
    unexplained
        Boxes from `Recognizer.unexplained`, which are drawn in red with their diagonals.
    font
        The path of a TrueType or OpenType file. Default: Pillow's font, or an installed font for a label in a script
        that Pillow's font lacks.
    zoom
        An integer magnification. Default: 1, but an image under 200 pixels is enlarged to at least 400.

    Returns
    -------
    PIL.Image.Image
        In RGB. The arrow is the lesson's x axis, and the short line its y axis.
    """
    matches = to_match_list(matches)
    canvas, overlay = make_overlay(image, len(matches), font, zoom)
    labels = sorted({match.label for match in matches})
    colors = {label: _PALETTE[index % len(_PALETTE)] for index, label in enumerate(labels)}
    for box in unexplained:
        overlay.draw_crossed_box(parse_optional_box(box, "a box in unexplained") or (0, 0, 0, 0), _UNEXPLAINED_COLOR)
    for match in reversed(matches):
        overlay.draw_match(match, colors[match.label])
    if matches and overlay.has_space_for_tags(matches):
        for match in matches:
            overlay.draw_tag(match, f"{match.score:.2f}", colors[match.label])
    else:
        counts = Matches(matches).counts()
        for match in {match.label: match for match in reversed(matches)}.values():  # the first match of each label
            overlay.draw_tag(match, f"x{counts[match.label]}", colors[match.label])
    return canvas


def make_overlay(
    image: ImageLike, match_count: int, font: PathLike | None, zoom: int | None
) -> tuple[Image.Image, Overlay]:
    """Return a magnified RGB copy of `image`, and an overlay that draws on it. The arguments are as in `draw`."""
    canvas = Image.fromarray(to_display_image(to_pixel_array(image))).convert("RGB")
    image_size = max(canvas.size)
    default_zoom = 1 if image_size >= _MIN_IMAGE_SIZE else math.ceil(2 * _MIN_IMAGE_SIZE / image_size)
    zoom = parse_optional_count(zoom, "zoom", 1) or default_zoom
    if zoom > 1:
        if zoom**2 * canvas.width * canvas.height > _core.MAX_PIXEL_COUNT:
            max_megapixels = _core.MAX_PIXEL_COUNT // 10**6
            raise ValueError(f"zoom is {zoom}, which exceeds {max_megapixels} megapixels; pass a smaller zoom")
        canvas = canvas.resize((zoom * canvas.width, zoom * canvas.height), Image.Resampling.NEAREST)

    mean_match_spacing = math.sqrt(canvas.width * canvas.height / max(match_count, 1))
    font_size = max(_MIN_FONT_SIZE, round(min(zoom * image_size / _TEXT_LINES_PER_IMAGE, mean_match_spacing / 8)))
    return canvas, Overlay(canvas, zoom, font_size, font)
