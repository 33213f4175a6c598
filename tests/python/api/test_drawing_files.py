"""`read_outline` returns the geometry that SVG renderers and CAD programs display, or reports why it cannot."""

from itertools import pairwise

import ezdxf
import foveate
import numpy as np
import pytest
import shapely
from foveate.io.polylines import join_polylines

pytestmark = pytest.mark.filterwarnings("error")

PLATE = '<rect id="plate" x="10" y="10" width="40" height="20" {}/>'
SQUARE = '<rect id="square" x="70" y="70" width="10" height="10" {}/>'
PLATE_VERTICES = [(0, 0), (40, 0), (40, 20), (0, 20)]
HOLE = np.array([(5, 5), (9, 5), (9, 9), (5, 9), (5, 5)], float)


def compute_areas(polygons):
    return sorted(shapely.Polygon(polygon).area for polygon in polygons)


def split_segments(*vertices):
    return [np.array(segment, float) for segment in pairwise(vertices)]


@pytest.fixture
def read_svg(tmp_path):
    def read_polygons(content, attributes='viewBox="0 0 100 100"', layers=None):
        path = tmp_path / "part.svg"
        path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{content}</svg>')
        return foveate.read_outline(path, layers)

    return read_polygons


@pytest.fixture
def modelspace():
    return ezdxf.new(setup=True).modelspace()


@pytest.fixture
def read_dxf(tmp_path, modelspace):
    def read_polygons(layers=None):
        modelspace.doc.saveas(tmp_path / "part.dxf")
        return foveate.read_outline(tmp_path / "part.dxf", layers)

    return read_polygons


@pytest.mark.parametrize(
    "other_content",
    [
        *[
            SQUARE.format(attributes)
            for attributes in (
                'fill="none"',
                'opacity="0"',
                'fill-opacity="0"',
                'visibility="collapse"',
                'style="display:none !important"',
                'fill="none" stroke="red" stroke-opacity="0"',
                'fill="none" stroke="red" stroke-dasharray="2 1"',
            )
        ],
        *[f"<{tag}>{SQUARE.format('')}</{tag}>" for tag in ("mask", "symbol", "marker", "clipPath", "pattern", "defs")],
        f'<g opacity="0"><g opacity="0.5">{SQUARE.format("")}</g></g>',
        f"<style>g rect {{ display: none }}</style><g>{SQUARE.format('')}</g>",
        '<marker id="m"><path d="M0 0L3 1L0 2z"/></marker><path d="M9 60H50" stroke="red" marker-end="url(#m)"/>',
        '<text x="5" y="90">plate</text>',
        '<rect width="100%" height="100%" fill="white"/>',
    ],
)
def test_svg_skips_everything_that_is_not_a_visible_outline(read_svg, other_content):
    assert compute_areas(read_svg(other_content + PLATE.format(""))) == [800]


@pytest.mark.parametrize(
    ("content", "expected_bounds"),
    [
        (PLATE.format('transform="rotate(90)" transform-origin="50 50"'), (70, 10, 90, 50)),
        (PLATE.format('transform="skewX(45)"'), (20, 10, 80, 30)),
        (PLATE.format('fill="none" stroke="red" stroke-width="0.001" stroke-dasharray="0"'), (10, 10, 50, 30)),
        ('<filter id="f"><feOffset dx="5"/></filter>' + PLATE.format('filter="url(#f)"'), (10, 10, 50, 30)),
        ('<mask id="m"/>' + PLATE.format('mask="url(#m)"'), (10, 10, 50, 30)),
        (
            '<linearGradient id="g"><stop/><stop offset="1" stop-color="red" stop-opacity="0.5"/></linearGradient>'
            + PLATE.format('fill="url(#g)"'),
            (10, 10, 50, 30),
        ),
        (f"<switch>{PLATE.format('')}{SQUARE.format('')}</switch>", (10, 10, 50, 30)),
        (f'<svg x="10" y="10" width="50" height="50" viewBox="0 0 100 100">{PLATE.format("")}</svg>', (15, 15, 35, 25)),
        (
            '<clipPath id="c"><rect width="20" height="99"/></clipPath>'
            '<g opacity="0.5" transform="translate(5 7)" clip-path="url(#c)">'
            f"{PLATE.format('opacity="0.5" transform="scale(0.5)"')}</g>",
            (10, 12, 25, 22),
        ),
        (
            f'<clipPath id="c">{PLATE.format("")}</clipPath>'
            + PLATE.format('fill="none" stroke="red" clip-path="url(#c)"'),
            (10, 10, 50, 30),
        ),
        ('<path d="M10 50Q10 10 50 10S50 50 50 50Z"/>', (10, 10, 50, 50)),
        ('<path d="M10 10H50V30H10V11" stroke="red"/>', (10, 10, 50, 30)),
        ('<path d="M10 10H50V30H10" stroke="red"/>', (10, 10, 50, 30)),
        (PLATE.format('opacity="0.5" transform="translate(80 -20)"'), (90, -10, 130, 10)),
    ],
)
def test_svg_outline_has_bounds_of_its_geometry(read_svg, content, expected_bounds):
    (polygon,) = read_svg(content)
    assert shapely.Polygon(polygon).bounds == pytest.approx(expected_bounds, abs=1e-3)


@pytest.mark.parametrize(
    "attributes", ['width="40mm" height="1in" viewBox="-5,-7,60,50"', 'width="30mm" height="20mm"', ""]
)
def test_svg_coordinates_are_user_units(read_svg, attributes):
    (polygon,) = read_svg('<circle cx="20" cy="15" r="10"/>', attributes)
    assert np.linalg.norm(polygon - (20, 15), axis=1) == pytest.approx(10, abs=0.004)


@pytest.mark.parametrize(
    "content",
    [
        '<path d="M0 0H40V20H0zM5 5V9H9V5z"/><circle r="0"/>',
        '<rect width="40" height="20" stroke="red"/><rect x="5" y="5" width="4" height="4" fill="white"/>',
    ],
)
def test_svg_keeps_part_that_fills_page(read_svg, content):
    assert compute_areas(read_svg(content, 'viewBox="0 0 40 20"')) == [16, 800]


def test_svg_warns_about_colored_page_background(read_svg):
    with pytest.warns(UserWarning, match="fills the page"):
        assert compute_areas(read_svg('<rect width="100" height="100" fill="blue"/>' + PLATE.format(""))) == [800]


def test_svg_layers_keep_transforms_styles_and_references(read_svg):
    content = f"""<style>.old {{ display: none }}</style>{SQUARE.format("")}
        <g transform="scale(0.5)">{PLATE.format("")}
        <g id="part"><use href="#square"/><circle class="old" r="9"/></g></g>"""
    assert compute_areas(read_svg(content, layers="part")) == [25]
    assert compute_areas(read_svg(content, layers=["part", "plate"])) == [25, 200]


def test_svg_does_not_read_referenced_image(tmp_path, read_svg):
    (other_path := tmp_path / "other.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{SQUARE.format("")}</svg>'
    )
    assert compute_areas(read_svg(f'<image href="{other_path}" width="99" height="99"/>' + PLATE.format(""))) == [800]


def test_svg_rejects_excessive_expansion_and_nesting(read_svg):
    groups = "".join(f'<g id="g{depth + 1}">' + f'<use href="#g{depth}"/>' * 10 + "</g>" for depth in range(9))
    with pytest.raises(ValueError, match=r"limit reached$"):
        read_svg(f'<rect id="g0" width="5" height="5"/>{groups}')
    with pytest.raises(ValueError, match="nesting"):
        read_svg("<g>" * 100 + PLATE.format("") + "</g>" * 100)


def test_read_outline_rejects_file_above_size_limit(tmp_path):
    with (tmp_path / "part.dxf").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ValueError, match="50 MB"):
        foveate.read_outline(tmp_path / "part.dxf")


def test_dxf_rejects_excessive_block_expansion(modelspace, read_dxf):
    modelspace.doc.blocks.new("0").add_circle((0, 0), 1)
    for depth in range(9):
        modelspace.doc.blocks.new(str(depth + 1)).add_blockref(str(depth), (0, 0)).grid((5, 2), (3, 3))
    modelspace.add_blockref("9", (0, 0))
    with pytest.raises(ValueError, match="1000000 entities"):
        read_dxf()


def test_dxf_applies_nested_mirrored_and_repeated_block_transforms(modelspace, read_dxf):
    modelspace.doc.blocks.new("hole", base_point=(1, 1)).add_circle((3, 1), 1)
    modelspace.doc.blocks.new("row").add_blockref("hole", (0, 0), {"xscale": -1}).grid((1, 2), (0, 10))
    modelspace.add_blockref("row", (50, 0), {"rotation": 90, "yscale": 2})
    bounds = sorted(shapely.Polygon(polygon).bounds for polygon in read_dxf())
    assert np.array(bounds) == pytest.approx(np.array([(48, -9, 52, -7), (48, 1, 52, 3)]), abs=1e-3)


def test_dxf_block_inherits_layer_and_linetype_and_hides_when_frozen(modelspace, read_dxf):
    document = modelspace.doc
    document.layers.add("Old").freeze()
    document.linetypes.add("Strichlinie", pattern=[3, 2, -1])
    document.blocks.new("plate").add_lwpolyline(PLATE_VERTICES, close=True, dxfattribs={"linetype": "BYBLOCK"})
    modelspace.add_blockref("plate", (0, 0), {"layer": "Part"})
    for scale, attributes in enumerate([{"layer": "Old"}, {"linetype": "Strichlinie"}, {"invisible": 1}], 2):
        modelspace.add_blockref("plate", (0, 0), attributes | {"xscale": scale})
    assert compute_areas(read_dxf()) == compute_areas(read_dxf("PART")) == [800]
    assert compute_areas(read_dxf("Old")) == [1600]
    with pytest.raises(ValueError, match=r"no layer 'Parts'; .*'part'"):
        read_dxf(["Part", "Parts"])


def test_dxf_reads_linear_spline_and_spline_fit_and_skips_mesh(modelspace, read_dxf):
    modelspace.add_open_spline([*PLATE_VERTICES, PLATE_VERTICES[0]], degree=1)
    polyline = modelspace.add_polyline2d([], close=True, dxfattribs={"flags": 4})
    polyline.append_vertices(2 * HOLE[:-1], {"flags": 16})
    polyline.append_vertices(HOLE[:-1], {"flags": 8})
    modelspace.add_polyface().append_face([(1, 1, 0), (2, 1, 0), (2, 2, 0)])
    assert compute_areas(read_dxf()) == pytest.approx([16, 800])


@pytest.mark.parametrize(
    "other_lines",
    [
        split_segments((20, 0), (20, 20)),
        split_segments((-5, 7), (45, 7)) + split_segments((7, -5), (7, 25)),
        split_segments((0, 0), (-9, -9), (-20, -9)),
        split_segments((20, 0), (0, 0 + 1e-9)),
        [np.array([(x, 10), (x + 3, 19)]) for x in np.arange(1, 36, 0.2)],
        [np.array(line) for line in ([(0, -1), (0, -9)], [(40, -1), (40, -9)], [(0, -8), (40, -8)])],
    ],
    ids=["bend line", "center lines", "leader", "duplicate", "hatching", "dimension"],
)
@pytest.mark.parametrize("gap", [0, 0.05])
def test_join_polylines_closes_small_gap_and_ignores_other_lines(other_lines, gap):
    contour = split_segments((40, gap), (40, 20), (20, 20), (0, 20), (0, 0), (20, 0), (40, 0))
    assert compute_areas(join_polylines([*other_lines, *contour, HOLE])) == pytest.approx([16, 800])


def test_join_polylines_joins_inexact_segments_shorter_than_gap_limit():
    angles = np.linspace(0, 2 * np.pi, 3001)
    segments = np.array(split_segments(*np.column_stack([np.cos(angles), np.sin(angles)])))
    segments += np.random.default_rng(0).normal(0, 2e-5, segments.shape)
    assert compute_areas(join_polylines([*segments])) == pytest.approx([np.pi], rel=1e-4)


def test_join_polylines_keeps_crossing_contours_separate():
    contour = split_segments(*PLATE_VERTICES, PLATE_VERTICES[0])
    assert compute_areas(join_polylines([*contour, *(segment + 5 for segment in contour)])) == [800, 800]


@pytest.mark.parametrize(
    "lines",
    [
        split_segments((1, 0), *PLATE_VERTICES[1:], (0, 0)),
        split_segments(*PLATE_VERTICES),
        [np.array(line) for line in ([(1, 0), (40, 0)], [(40, 1), (40, 20)], [(39, 20), (0, 20)], [(0, 19), (0, 0)])],
        split_segments((-1, 0), *PLATE_VERTICES[1:], (0, -1)),
        split_segments((20, 0), (20, 20), (0, 20), (0, 0), (20, 0), (40, 0), (40, 9))
        + split_segments((40, 10), (40, 20), (20, 20)),
        split_segments(*PLATE_VERTICES, (0, 0)) + split_segments((20.5, 5), (30, 5), (30, 15), (20, 15), (20, 5)),
    ],
    ids=["gap", "missing side", "four gaps", "overshoot", "gap beside bend line", "gap in hole"],
)
def test_join_polylines_reports_position_of_open_contour(lines):
    with pytest.raises(ValueError, match=r"open at \("):
        join_polylines([*lines, HOLE])
