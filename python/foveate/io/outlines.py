"""Polygons from DXF and SVG drawings."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from foveate._util.type_aliases import FloatArray, PathLike, Point, PolygonSource
from foveate._util.validation import parse_polygons
lazy from foveate.io.dxf import read_dxf_polylines  # needs the extra `dxf`
lazy from foveate.io.polylines import join_polylines
lazy from foveate.io.svg import read_svg_polylines  # needs the extra `svg`

DRAWING_SUFFIXES = frozenset({".dxf", ".svg"})
_MAX_FILE_SIZE, _MAX_CURVE_COUNT = 50 * 10**6, 100_000


def read_outline(path: PathLike, layers: str | Iterable[str] | None = None) -> list[FloatArray]:
    """Read the closed outlines of a DXF or SVG file, as Nx2 arrays in the file's units, with y down.

    Lines and curves that meet are joined, and a contour with a gap raises ValueError. Other open lines, dashed lines,
    text, dimensions, hatching and everything invisible are skipped. `layers` selects layers of a DXF, or ids of an SVG.
    """
    if (suffix := Path(path).suffix.lower()) not in DRAWING_SUFFIXES:
        raise ValueError(f"cannot read {path} as a drawing; pass a .dxf or .svg file")
    if os.path.getsize(path) > _MAX_FILE_SIZE:
        raise ValueError(f"{path} exceeds the limit of {_MAX_FILE_SIZE // 10**6} MB; export only the part")
    names = None if layers is None else {layers} if isinstance(layers, str) else set(layers)
    try:
        curves = (read_dxf_polylines if suffix == ".dxf" else read_svg_polylines)(path, names)
        if len(polylines := list(islice(curves, _MAX_CURVE_COUNT + 1))) > _MAX_CURVE_COUNT:
            raise ValueError(f"it exceeds the limit of {_MAX_CURVE_COUNT} curves; export only the part")
        return join_polylines([points for points in polylines if len(points) > 1])
    except ModuleNotFoundError as error:
        message = f"reading {path} needs {error.name}; run: pip install 'foveate[{suffix[1:]}]'"
        raise ModuleNotFoundError(message, name=error.name) from None
    except Exception as error:  # the parsers share no exception base class, and one appends a backtrace to its message
        raise ValueError(f"cannot read {path}: {str(error).partition('\n')[0]}") from error


def to_core_polygons(
    source: PolygonSource, origin: Point | None, layers: str | Iterable[str] | None
) -> tuple[list[list[Point]], Point | None]:
    """Return the polygons of `source` and `origin`, both with y down."""
    if isinstance(source, str | os.PathLike):
        if origin is not None and Path(source).suffix.lower() == ".dxf":
            origin = origin[0], -origin[1]
        source = read_outline(source, layers)
    elif layers is not None:
        raise ValueError(f"layers is {layers!r}, but polygons is not a DXF or SVG file; omit layers")
    return parse_polygons(source, "lists of (x, y), or a DXF or SVG file"), origin
