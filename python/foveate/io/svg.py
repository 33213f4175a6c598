"""Lines from an SVG file.

usvg, the parser of resvg, resolves styles, units, references and transforms. vl-convert distributes it, and returns its
paths in a PDF, which PDFium reads. Unlike contours traced in a rendering, these paths are exact.
"""

import threading
import warnings
from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from functools import partial
from itertools import takewhile
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import shapely
import vl_convert
from pypdfium2 import raw as pdfium

from foveate._util.type_aliases import FloatArray, PathLike

_NAMESPACE = "http://www.w3.org/2000/svg"
_IGNORED_TAGS = ("text", "marker", "mask", "image", "feImage")  # an image could make vl-convert open a file or a URL
_STEPS = np.linspace(0, 1, 49)[:, None]  # a circle's four curves deviate from their polygon by 0.013 % of its radius
_BEZIER_BASIS = (1, 3, 3, 1) * _STEPS ** np.arange(4) * (1 - _STEPS) ** np.arange(4)[::-1]
_MIN_WHITE_INTENSITY = 240  # a background of another color may be the part
_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe


def read_svg_polylines(path: PathLike, ids: set[str] | None) -> Iterator[FloatArray]:
    """Yield each visible, undashed subpath of the elements in `ids`, or of all if it is None, in viewBox units."""
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = "ignored" if (tag := element.tag.removeprefix(f"{{{_NAMESPACE}}}")) in _IGNORED_TAGS else tag
    if unknown_ids := (ids or set()) - {element.get("id") for element in root.iter()}:
        raise ValueError(f"it has no element with the id {min(unknown_ids)!r}")
    if ids is not None:
        _hide_unselected_elements(root, ids)
    ElementTree.SubElement(root, "style").text = "* { filter: none !important }"  # a filter rasterizes its element
    view_box = root.get("viewBox", "").replace(",", " ").split()
    root.attrib.update(zip(("xmlns", "width", "height"), (_NAMESPACE, *view_box[2:]), strict=False))
    with _PDFIUM_LOCK, pypdfium2.PdfDocument(vl_convert.svg_to_pdf(ElementTree.tostring(root, "unicode"))) as document:
        (width, height), (left, top) = (page := document[0]).get_size(), map(float, view_box[:2] or (0, 0))
        shapes = [*page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=100)]
        # Many editors paint a background first. If that shape is the part, it has a hole, or its stroke comes next.
        covers_page = partial(_has_area, min_area=0.998 * width * height)
        backgrounds = [*takewhile(lambda shape: _is_filled(shape) and covers_page(shape), shapes[:-1])]
        intensities = [min(_get_color(pdfium.FPDFPageObj_GetFillColor, shape)[:3]) for shape in backgrounds]
        if min(intensities, default=255) < _MIN_WHITE_INTENSITY and not covers_page(shapes[len(backgrounds)]):
            warnings.warn(f"skipped the shape that fills the page of {path}; to keep it, add a stroke", stacklevel=2)
        for shape in shapes[len(backgrounds) :]:
            yield from (points * (1, -1) + (left, top + height) for points in _read_shape(shape))


def _hide_unselected_elements(element: ElementTree.Element, ids: set[str]) -> bool:
    """Wrap them in `defs`, where references still find them. Return whether `element` contains a selected one."""
    if element.get("id") in ids:
        return True
    are_selected = [_hide_unselected_elements(child, ids) for child in element]
    for index in np.flatnonzero(np.logical_not(are_selected)) if any(are_selected) else ():
        (definitions := ElementTree.Element("defs")).append(element[index])
        element[index] = definitions
    return any(are_selected)


def _is_filled(shape: Any) -> bool:
    """Return whether a PDF path object is a fill or a stroke. An SVG element with both becomes two objects."""
    pdfium.FPDFPath_GetDrawMode(shape, fill_mode := c_int(), c_int())
    return bool(fill_mode)


def _has_area(shape: Any, min_area: float) -> bool:
    return [len(points) > 3 and shapely.Polygon(points).area >= min_area for points in _read_shape(shape)] == [True]


def _read_shape(shape: Any) -> list[FloatArray]:
    """Return the clipped subpaths of a PDF path object in page coordinates, unless it is transparent or dashed."""
    is_filled = _is_filled(shape)
    alpha = _get_color(pdfium.FPDFPageObj_GetFillColor if is_filled else pdfium.FPDFPageObj_GetStrokeColor, shape)[3]
    if alpha == 0 or (not is_filled and pdfium.FPDFPageObj_GetDashCount(shape)):
        return []
    polylines = _flatten_path(pdfium.FPDFPath_CountSegments, pdfium.FPDFPath_GetPathSegment, shape)
    polylines = [points for points in polylines if len(points) > (2 if is_filled else 1)]
    while shape is not None:  # from the shape outward, through the groups that have an opacity
        matrix, clip = np.reshape(shape.get_matrix().get(), (3, 2)), pdfium.FPDFPageObj_GetClipPath(shape)
        polylines = [points @ matrix[:2] + matrix[2] for points in polylines]
        for index in range(pdfium.FPDFClipPath_CountPaths(clip)):
            region = _read_clip_region(clip, index)
            polylines = [part for points in polylines for part in _clip_polyline(points, region, is_filled)]
        if (shape := shape.container) is not None and not _get_color(pdfium.FPDFPageObj_GetFillColor, shape)[3]:
            return []
    return polylines + [points[[-1, 0]] for points in polylines if is_filled and (points[0] != points[-1]).any()]


def _flatten_path(count_segments: Any, get_segment: Any, *path: Any) -> list[FloatArray]:
    subpaths: list[list[Any]] = []
    control_point_count, x, y = 0, c_float(), c_float()
    for index in range(count_segments(*path)):
        pdfium.FPDFPathSegment_GetPoint(segment := get_segment(*path, index), x, y)
        if (kind := pdfium.FPDFPathSegment_GetType(segment)) == pdfium.FPDF_SEGMENT_MOVETO:
            subpaths.append([])
        subpaths[-1].append((x.value, y.value))
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO and (control_point_count := control_point_count + 1) % 3 == 0:
            subpaths[-1][-4:] = (_BEZIER_BASIS @ subpaths[-1][-4:]).tolist()
    return [np.array(points) for points in subpaths]


def _read_clip_region(*path: Any) -> Any:
    rings = _flatten_path(pdfium.FPDFClipPath_CountPathSegments, pdfium.FPDFClipPath_GetPathSegment, *path)
    region = shapely.make_valid(shapely.MultiPolygon([shapely.Polygon(ring) for ring in rings if len(ring) > 2]))
    return region.buffer(1e-7 * region.length, quad_segs=1)  # the margin keeps a line that lies on the boundary


def _clip_polyline(points: FloatArray, region: Any, is_filled: bool) -> list[FloatArray]:
    if is_filled:
        parts = shapely.get_rings(shapely.get_parts(shapely.make_valid(shapely.Polygon(points)) & region))
    else:
        parts = shapely.get_parts(shapely.LineString(points) & region)
    return [shapely.get_coordinates(part) for part in parts if part.length]


def _get_color(get_color: Any, shape: Any) -> list[int]:
    """Return red, green, blue and alpha. A gradient or a pattern has no color, and counts as opaque."""
    get_color(shape, *(channels := [c_uint(255) for _ in range(4)]))
    return [channel.value for channel in channels]
