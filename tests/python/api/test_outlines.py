"""`Recognizer.teach_outline` and `read_outline`: lessons from polygons and from DXF and SVG files."""

import foveate
import numpy as np
import pytest
from support.camera_simulation import IMAGE_SIZE, add_noise, render_clutter
from support.pose_assertions import assert_poses
from support.subprocesses import run_python
from support.synthetic_shapes import (
    Pose,
    make_disk,
    make_rectangle,
    make_regular_polygon,
    render_scene,
    subtract_shapes,
    unite_shapes,
)
lazy import ezdxf

CIRCLE_ANGLES = np.linspace(0, 2 * np.pi, 90, endpoint=False)
UNIT_CIRCLE = np.column_stack([np.cos(CIRCLE_ANGLES), np.sin(CIRCLE_ANGLES)])
# A plate of 15 x 10 units with a rounded end, a step and a hole: as a shape at 4 pixels per unit, and as polygons.
PLATE = subtract_shapes(
    unite_shapes(make_rectangle(-30, 10, -20, 20), make_disk(20, 10)),
    make_rectangle(-40, -14, -30, -4),
    make_disk(7, 10 + 4j),
)
ROUNDED_END = [(2.5 + 5 * np.sin(angle), -5 * np.cos(angle)) for angle in np.linspace(0, np.pi, 40)]
PLATE_POLYGONS = [[(-7.5, 5), (-7.5, -1), (-3.5, -1), (-3.5, -5), *ROUNDED_END], 1.75 * UNIT_CIRCLE + (2.5, 1)]
POSES = Pose(120.4, 110, 40, 1.2), Pose(330, 220.7, -150, 1.6)


def render_cluttered_scene(shape=PLATE, **keywords):
    """Return a noisy image of `shape` at each of POSES. `keywords` are passed to `render_scene`."""
    instances = [(shape, pose) for pose in POSES]
    return add_noise(render_scene(*instances, size=IMAGE_SIZE, background=render_clutter(), **keywords))


def make_outline_recognizer(outline, origin=(0, 0), **keywords):
    recognizer = foveate.Recognizer()
    recognizer.teach_outline("plate", outline, 4, origin, **keywords)
    return recognizer


def test_teach_outline_matches_either_polarity_by_default():
    recognizer, scene = make_outline_recognizer(PLATE_POLYGONS), render_cluttered_scene()
    assert_poses(recognizer.find(scene), *POSES)
    assert_poses(recognizer.find(255 - scene), *POSES)
    assert make_outline_recognizer(PLATE_POLYGONS, polarity="same").find(255 - scene) == []


def test_teach_outline_unites_crossing_polygons_and_fills_polygon_inside_hole():
    bar, square = np.array([(-9, -2), (9, -2), (9, 2), (-9, 2)]), np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    polygons = [bar, bar, 6 * square + (12, 0), 2.5 * UNIT_CIRCLE + (13, 0), square + np.array((13, 0))]
    recognizer = make_outline_recognizer(polygons)
    lesson = recognizer.lessons[0]
    alpha = recognizer.reconstruct(foveate.Match("plate", 0, *[0] * 11, np.eye(2, 3), lesson.corners))[..., 1]
    x, y = np.round(lesson.origin).astype(int)
    assert alpha[y, x + 4 * np.array([0, 7, 11, 13, 17, 20])].tolist() == [255, 255, 0, 255, 255, 0]


def test_find_ignores_surface_texture_for_outline_lesson():
    rows, columns = np.indices(IMAGE_SIZE[::-1])
    stripes = 190 + 35 * np.sign(np.sin((rows + 2 * columns) / 5))
    matches = make_outline_recognizer(PLATE_POLYGONS).find(render_cluttered_scene(foreground=stripes))
    assert_poses(matches, *POSES, position_tolerance=0.4, angle_tolerance=0.6)


def test_find_distinguishes_outline_lessons_by_hole():
    recognizer = make_outline_recognizer(PLATE_POLYGONS)
    recognizer.teach_outline("blank", PLATE_POLYGONS[0], 4)
    plate_without_hole = unite_shapes(PLATE, make_disk(9, 10 + 4j))
    assert recognizer.find(render_cluttered_scene()).counts() == {"plate": 2}
    assert recognizer.find(render_cluttered_scene(plate_without_hole)).counts() == {"blank": 2}


@pytest.mark.parametrize(
    ("outline", "shape", "expected_symmetry"),
    [(6 * UNIT_CIRCLE, make_disk(24), 0), ([(-5, -5), (5, -5), (5, 5), (-5, 5)], make_regular_polygon(4, 20), 4)],
    ids=["disk", "square"],
)
def test_find_returns_pose_and_symmetry_for_convex_outline(outline, shape, expected_symmetry):
    matches = make_outline_recognizer(outline).find(255 - render_cluttered_scene(shape), scale=(1, 2))
    assert_poses(matches, *POSES, angle_tolerance=0.5)
    assert matches[0].symmetry == expected_symmetry


@pytest.mark.parametrize(
    ("outline", "pixels_per_unit", "pattern"),
    [
        ([], 4, "empty"),
        ([[(0, 0), (9, 9)]], 4, "three or more"),
        ([[(0, 0), (9, 9), (np.inf, 0)]], 4, "finite"),
        ([[(0, 0, 0)] * 3], 4, "shape"),
        ([[(0, 0), (5, 5), (9, 9)]], 4, "no area"),
        (PLATE_POLYGONS, 0, "pixels_per_unit"),
        (PLATE_POLYGONS, 0.01, "pixels long"),
        (PLATE_POLYGONS, 1e9, "pixels long"),
    ],
)
def test_teach_outline_rejects_invalid_arguments_and_adds_no_label(outline, pixels_per_unit, pattern):
    recognizer = foveate.Recognizer()
    with pytest.raises(ValueError, match=pattern):
        recognizer.teach_outline("plate", outline, pixels_per_unit)
    assert recognizer.labels == []


def write_plate_dxf(path):
    """Write PLATE with its origin at (100, 50) and y up, and return the document."""
    document = ezdxf.new(setup=True)
    modelspace = document.modelspace()
    # The outline: separate lines, out of order, in alternating directions and with one duplicate; an arc; a block.
    corners = [(102.5, 45), (92.5, 45), (92.5, 51), (96.5, 51), (96.5, 55), (102.5, 55)]
    for index in (3, 0, 4, 2, 1, 1):
        modelspace.add_line(*corners[index : index + 2][:: (-1) ** index], {"layer": "Part"})
    modelspace.add_arc((102.5, 50), 5, -90, 90, dxfattribs={"layer": "Part"})
    document.blocks.new("hole").add_circle((0, 0), 1.75, {"layer": "Part"})
    modelspace.add_blockref("hole", (102.5, 49))
    # Entities to ignore: a dangling line, a center line, text, a dimension and a layer that is switched off.
    modelspace.add_line((92.5, 45), (85, 40), {"layer": "Part"})
    modelspace.add_circle((102.5, 49), 3, {"linetype": "CENTER"})
    modelspace.add_text("plate")
    modelspace.add_linear_dim((92, 40), (92.5, 45), (102.5, 45)).render()
    document.layers.add("Old").off()
    modelspace.add_circle((96, 47), 1, {"layer": "Old"})
    document.saveas(path)
    return document


def test_read_outline_joins_dxf_entities_and_ignores_annotations(tmp_path):
    write_plate_dxf(path := tmp_path / "plate.DXF")
    assert len(foveate.read_outline(path)) == 2
    assert_poses(make_outline_recognizer(path, origin=(100, 50)).find(render_cluttered_scene()), *POSES)


def test_teach_outline_reads_only_requested_dxf_layers(tmp_path):
    document = write_plate_dxf(path := tmp_path / "plate.DXF")
    document.modelspace().add_lwpolyline([(0, 0), (297, 0), (297, 210), (0, 210)], close=True)  # the sheet's border
    document.save()
    assert len(foveate.read_outline(path)) == 3
    assert_poses(make_outline_recognizer(path, origin=(100, 50), layers="part").find(render_cluttered_scene()), *POSES)


def test_read_outline_returns_visible_closed_svg_shapes_except_page_background(tmp_path):
    (path := tmp_path / "plate.svg").write_text("""
        <svg xmlns="http://www.w3.org/2000/svg" width="40mm" height="30mm" viewBox="0 0 40 30">
          <rect width="40" height="30" fill="white"/>
          <g id="part" transform="translate(20 15)">
            <path d="M-7.5 5V-1h4v-4h6a5 5 0 0 1 0 10"/>
            <circle cx="5" cy="2" r="3.5" transform="scale(0.5)" fill="white"/>
          </g>
          <circle cx="3" cy="3" r="2" style="display:none"/>
          <line x1="0" y1="28" x2="30" y2="28" stroke="black"/>
          <text x="2" y="27">plate</text>
        </svg>""")
    assert len(foveate.read_outline(path)) == len(foveate.read_outline(path, "part")) == 2
    assert_poses(make_outline_recognizer(path, origin=(20, 15)).find(render_cluttered_scene()), *POSES)
    with pytest.raises(ValueError, match="no element with the id 'frame'"):
        foveate.read_outline(path, "frame")


@pytest.mark.parametrize("filename", ["plate.dxf", "plate.svg", "plate.step"])
def test_read_outline_error_names_invalid_file(tmp_path, filename):
    (tmp_path / filename).write_text("not a drawing")
    with pytest.raises(ValueError, match=filename):
        foveate.read_outline(tmp_path / filename)


def test_read_outline_raises_file_not_found_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        foveate.read_outline(tmp_path / "plate.svg")


def test_read_outline_error_names_extra_to_install(tmp_path):
    (tmp_path / "plate.svg").touch()
    # A lazy import resolves once per process, so the module can only be made unavailable in a new one.
    code = "import sys; sys.modules['vl_convert'] = None; import foveate; foveate.read_outline('plate.svg')"
    last_line = run_python(code, cwd=tmp_path).stderr.splitlines()[-1]
    assert last_line.startswith("ModuleNotFoundError")
    assert "foveate[svg]" in last_line
