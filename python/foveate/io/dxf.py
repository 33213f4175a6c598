"""Polylines from a DXF file."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import ezdxf.path
import ezdxf.recover
import numpy as np

from foveate._util.type_aliases import FloatArray, PathLike

_MAX_ENTITY_COUNT = 1_000_000  # with every block reference expanded
_FLATTENING_TOLERANCE = 1e-4  # the distance between a curve and its polyline, as a fraction of the curve's size
_ENTITY_TYPES = frozenset({"INSERT", "LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE"})
_DASHED_LINETYPE_PREFIXES = ("CENTER", "HIDDEN", "PHANTOM", "DASH", "DOT", "DIVIDE", "ACAD_ISO")  # even if undefined


def read_dxf_polylines(path: PathLike, layers: set[str] | None) -> Iterator[FloatArray]:
    """Yield each continuous line and curve in `layers`, or in all visible layers if it is None, with y negated."""
    document, _ = ezdxf.recover.readfile(path)
    dashed_linetypes = {entry.dxf.name.upper() for entry in document.linetypes if entry.simplified_line_pattern()}
    requested_layers = {name.casefold() for name in layers or ()}
    layer_table = {entry.dxf.name.casefold(): entry for entry in document.layers}
    default_layer = ezdxf.entities.Layer()  # for a layer that entities use, but the table lacks

    @cache
    def count_entities(name: str) -> int:
        inserts = document.blocks[name].query("INSERT")
        return len(document.blocks[name]) + sum(each.mcount * (1 + count_entities(each.dxf.name)) for each in inserts)

    def iterate_polylines(block: Any, matrix: Any, block_layer: str, block_linetype: str) -> Iterator[FloatArray]:
        for entity in (entity for entity in block if entity.dxftype() in _ENTITY_TYPES and not entity.dxf.invisible):
            layer = block_layer if entity.dxf.layer == "0" else entity.dxf.layer.casefold()
            entry, linetype = layer_table.setdefault(layer, default_layer), entity.dxf.linetype.upper()
            linetype = {"BYLAYER": entry.dxf.linetype.upper(), "BYBLOCK": block_linetype}.get(linetype, linetype)
            is_dashed = linetype in dashed_linetypes or linetype.startswith(_DASHED_LINETYPE_PREFIXES)
            if entry.is_frozen() and layer not in requested_layers:  # unlike "off", this hides a block's other layers
                continue
            if entity.dxftype() == "INSERT":
                for insert in entity.multi_insert():
                    yield from iterate_polylines(insert.block(), insert.matrix44() @ matrix, layer, linetype)
            elif not is_dashed and (entry.is_on() if layers is None else layer in requested_layers):
                yield np.array([(point.x, -point.y) for point in matrix.transform_vertices(_flatten_curve(entity))])

    if count_entities(document.modelspace().block_record_name) > _MAX_ENTITY_COUNT:
        raise ValueError(f"its blocks expand to more than the limit of {_MAX_ENTITY_COUNT} entities")
    yield from iterate_polylines(document.modelspace(), ezdxf.math.Matrix44(), "0", "CONTINUOUS")
    if unknown_layers := [name for name in layers or () if name.casefold() not in layer_table]:
        raise ValueError(f"it has no layer {min(unknown_layers)!r}; its layers are {sorted(layer_table)}")


def _flatten_curve(entity: Any) -> Any:
    if entity.dxftype() == "POLYLINE":
        if entity.is_polygon_mesh or entity.is_poly_face_mesh:
            return []
        entity.vertices[:] = [each for each in entity.vertices if not each.dxf.flags & each.SPLINE_FRAME_CONTROL_POINT]
    if not (curve := ezdxf.path.make_path(entity)).has_curves:
        return curve.control_vertices()
    max_deviation = _FLATTENING_TOLERANCE * ezdxf.math.BoundingBox(curve.control_vertices()).size.magnitude or 1
    # `curve` is cubic, so it only approximates a spline of another degree.
    return (entity if entity.dxftype() == "SPLINE" and entity.dxf.degree != 3 else curve).flattening(max_deviation)
