"""Drawing of inspection results on the searched image."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from foveate._util.type_aliases import PathLike
from foveate.inspection_result import InspectionResult
from foveate.io.images import ImageLike
from foveate.visualization.draw_matches import make_overlay

_COLORS_BY_VERDICT = frozendict({True: "#3dffb0", False: "#ff6b5e"})  # the tags repeat the verdict in words
_CONTOUR_COLOR = "white"


def draw_inspection(
    image: ImageLike,
    results: Iterable[InspectionResult],
    *,
    messages: Sequence[str] = (),
    font: PathLike | None = None,
    zoom: int | None = None,
) -> Image.Image:
    """Draw the contour, the measurements and the verdict of each result on a copy of `image`.

    A check that passed is green. One that failed is red, and has a tag with its name and value. `messages` are further
    failures, such as a wrong count, for the top left corner. `font` and `zoom` are as in `foveate.draw`.
    """
    results = list(results)
    canvas, overlay = make_overlay(image, len(results), font, zoom)
    for result in results:
        contour = result.match.contour
        overlay.draw_polylines([np.vstack([contour, contour[:1]])] if len(contour) else [], _CONTOUR_COLOR)
        for check in sorted(result.checks, key=lambda check: not check.passed):
            overlay.draw_polylines(check.polylines, _COLORS_BY_VERDICT[check.passed])
    for message in messages:
        overlay.draw_message(message, _COLORS_BY_VERDICT[False])
    for result in results:
        overlay.draw_tag(result.match, "pass" if result else "FAIL", _COLORS_BY_VERDICT[result.passed])
        for check in result.checks:
            if not check.passed:
                points = check.polylines[0] if check.polylines else result.match.corners
                overlay.draw_text_beside(points, check.name, f"{check.value:.5g}", _COLORS_BY_VERDICT[False])
    return canvas
