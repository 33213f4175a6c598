"""The image that `Comparison.draw` returns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from foveate.comparison import Comparison, format_comparison_summary
from foveate.visualization.display import to_display_image

_DEFECT_COLORS = frozendict(missing="#ff4d4d", extra="#00c8ff")  # distinguishable with red-green color blindness
_PANEL_SIZE, _CAPTION_HEIGHT, _MARGIN, _FONT_SIZE = 320, 28, 6, 15  # pixels
_DIMMING_FACTOR = 0.6  # of the image under the defects
_HATCH_COLOR, _HATCH_PERIOD = "#e0b000", 6  # of the pixels that were not inspected


def draw_comparison(comparison: Comparison) -> Image.Image:
    """Draw three panels, cropped to the taught pixels: the lesson, the aligned image and the defects."""
    is_shown = comparison.compared | np.atleast_3d(comparison.taught).any(axis=2)
    left, top, right, bottom = Image.fromarray(is_shown).getbbox() or (0, 0, 1, 1)
    zoom = _PANEL_SIZE / max(right - left, bottom - top)
    width, height = max(1, round(zoom * (right - left))), max(1, round(zoom * (bottom - top)))

    def make_panel(pixels: NDArray[Any]) -> Image.Image:
        crop = Image.fromarray(to_display_image(pixels[top:bottom, left:right])).convert("RGB")
        return crop.resize((width, height), Image.Resampling.BICUBIC)

    def make_opacity(mask: NDArray[np.bool_]) -> Image.Image:
        return make_panel(mask[..., None].astype(np.uint8) * np.uint8(255)).convert("L")

    # `aligned` is always float. If it came from an 8-bit image, show it without stretching, like the lesson.
    aligned = comparison.aligned
    is_8_bit = comparison.taught.dtype == np.uint8 and aligned.min() > -1 and 2 < aligned.max() < 256
    aligned_panel = make_panel(aligned.round().clip(0, 255).astype(np.uint8) if is_8_bit else aligned)
    defect_panel = aligned_panel.convert("L").point(lambda intensity: intensity * _DIMMING_FACTOR).convert("RGB")
    hatching = np.add.outer(np.arange(height), np.arange(width)) % _HATCH_PERIOD == 0
    is_uninspected = np.asarray(make_opacity(~comparison.compared)) > 127
    defect_panel.paste(_HATCH_COLOR, Image.fromarray(hatching & is_uninspected))
    for kind, mask in (("missing", comparison.missing), ("extra", comparison.extra)):
        defect_panel.paste(_DEFECT_COLORS[kind], make_opacity(mask))
    for defect in comparison.defects:
        x, y, box_width, box_height = defect.box
        bounds = zoom * np.array([x - left, y - top, x - left + box_width, y - top + box_height])
        bounds += (-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        ImageDraw.Draw(defect_panel).rounded_rectangle(bounds.round().tolist(), 5, outline=_DEFECT_COLORS[defect.kind])

    return _arrange_panels(
        {
            "taught": make_panel(comparison.taught),
            "aligned": aligned_panel,
            format_comparison_summary(comparison): defect_panel,
        }
    )


def _arrange_panels(panels_by_caption: dict[str, Image.Image]) -> Image.Image:
    """Paste panels of equal size in a row. A column is at least half of _PANEL_SIZE wide, so that its caption fits."""
    width, height = next(iter(panels_by_caption.values())).size
    column_width = max(width, _PANEL_SIZE // 2) + _MARGIN
    canvas_size = len(panels_by_caption) * column_width + _MARGIN, height + _CAPTION_HEIGHT + _MARGIN
    canvas = Image.new("RGB", canvas_size, "white")
    for index, (caption, panel) in enumerate(panels_by_caption.items()):
        left = index * column_width + _MARGIN
        canvas.paste(panel, (left, _CAPTION_HEIGHT))
        ImageDraw.Draw(canvas).text((left, _MARGIN), caption, "black", ImageFont.load_default(_FONT_SIZE))
    return canvas
