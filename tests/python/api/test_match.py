"""The result types `Match` and `Matches`."""

import json
import pickle

import cv2
import foveate
import numpy as np
import pandas
import pytest
from foveate.demo_parts import TRAY, portrait
from skimage.transform import SimilarityTransform, warp

LESSON_IMAGE = portrait("bracket")
QUERY_IMAGE = portrait("bracket", angle=37, scale=1.2)


@pytest.fixture
def match(demo_recognizer):
    return demo_recognizer.recognize(QUERY_IMAGE)


@pytest.mark.parametrize("is_pickled", [False, True])
def test_match_is_hashable_and_immutable(match, is_pickled):
    other = pickle.loads(pickle.dumps(match)) if is_pickled else match
    assert other == match
    assert hash(other) == hash(match)
    assert np.array_equal(other.edge_points, match.edge_points)
    with pytest.raises(AttributeError):
        other.x = 0
    for array in (other.matrix, other.corners):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 0


def test_repr_starts_with_label_and_position(match):
    assert repr(match).startswith("Match('bracket', x=79.")


def test_to_dict_is_json_serializable(match):
    assert json.loads(json.dumps(match.to_dict()))["corners"] == match.corners.tolist()


def test_edge_points_lie_on_object_border_after_lesson_is_replaced(demo_recognizer, match):
    demo_recognizer.forget("bracket")
    demo_recognizer.teach("bracket", portrait("gear"))
    foreground_mask = np.not_equal(QUERY_IMAGE, TRAY).any(axis=2).astype(np.uint8)
    border_mask = cv2.morphologyEx(foreground_mask, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    x, y = match.edge_points.round().astype(int).T
    assert len(x) > 50
    assert border_mask[y, x].all()


def test_matrix_follows_opencv_conventions(match):
    warped = cv2.warpAffine(LESSON_IMAGE, match.matrix, (160, 160), borderValue=TRAY)
    assert np.abs(warped.astype(int) - QUERY_IMAGE).mean() < 1
    rotation_matrix = cv2.getRotationMatrix2D((79.5, 79.5), match.angle, match.scale)
    assert match.matrix[:, :2] == pytest.approx(rotation_matrix[:, :2], abs=1e-5)


def test_matrix_follows_scikit_image_conventions(match):
    transform = SimilarityTransform(np.vstack([match.matrix, (0, 0, 1)]))
    assert (transform.scale, -np.degrees(transform.rotation)) == pytest.approx((match.scale, match.angle), abs=1e-3)
    aligned = warp(QUERY_IMAGE, transform, mode="edge", preserve_range=True)
    assert np.abs(aligned - LESSON_IMAGE).mean() < 1


def test_counts_returns_matches_per_label_also_after_slicing_and_pickling(demo_recognizer, demo_scene):
    matches = demo_recognizer.find(demo_scene)
    assert matches.counts() == {"door key": 2, "bracket": 1}
    assert matches.counts()["nut"] == 0
    assert matches[:1].counts() == {matches[0].label: 1}
    assert pickle.loads(pickle.dumps(matches)).counts() == matches.counts()


def test_to_pandas_returns_one_row_per_match_with_fixed_dtypes(demo_recognizer, demo_scene):
    matches = demo_recognizer.find(demo_scene)
    data_frame = matches.to_pandas()
    assert data_frame.x.tolist() == [match.x for match in matches]
    assert data_frame.groupby("label").size().to_dict() == matches.counts()
    assert foveate.Matches().to_pandas().dtypes.equals(data_frame.dtypes)
    assert pandas.DataFrame(matches).angle.tolist() == data_frame.angle.tolist()


def test_repr_html_escapes_labels(demo_scene):
    recognizer = foveate.Recognizer()
    recognizer.teach("<b>&", portrait("door key"))
    html = recognizer.find(demo_scene)._repr_html_()
    assert html.count("<td>&lt;b&gt;&amp;</td>") == 2
    assert "<b>" not in html
    assert "2 matches" in html
