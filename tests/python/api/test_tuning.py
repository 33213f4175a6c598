"""`evaluate_examples` and `tune_parameters`."""

import pickle

import foveate
import numpy as np
import pytest
from foveate import AnnotatedImage
from support.synthetic_shapes import (
    CAM,
    HOOK,
    LEVER,
    Pose,
    make_disk,
    make_lesson,
    make_recognizer,
    make_rectangle,
    render_coverage,
    render_scene,
    subtract_shapes,
)

POSES = [Pose(60, 60, 20), Pose(150, 150, -70), Pose(240, 70, 130)]
OTHER_POSES = [Pose(70, 150, 95, 1.2), Pose(150, 60, -150, 0.9), Pose(235, 140, 5)]
NOTCHED_CAM = subtract_shapes(CAM, make_disk(5, -20 - 8j))


def render_parts(shapes, poses=POSES):
    return render_scene(*zip(shapes, poses, strict=True))


def annotate_poses(label, poses):
    return [(label, pose.x, pose.y, pose.angle) for pose in poses]


def get_counts(evaluation):
    return evaluation.true_positive_count, evaluation.false_negative_count, evaluation.false_positive_count


def test_evaluation_lists_each_kind_of_error_and_changes_nothing():
    recognizer = make_recognizer(hook=HOOK, cam=CAM)
    model = pickle.dumps(recognizer)
    image = render_parts([HOOK] * 4, [*POSES, Pose(50, 170)])
    objects = [("hook", 63, 64, 22), ("hook", 150, 150, 110), ("cam", 240, 70), ("cam", 250, 180)]
    evaluation = recognizer.evaluate_examples([AnnotatedImage(image, objects)])
    assert get_counts(evaluation) == (1, 3, 3)
    errors = [(error.kind, round(error.x)) for error in evaluation.errors]
    assert errors == [("wrong angle", 150), ("wrong label", 240), ("false negative", 250), ("false positive", 50)]
    assert (evaluation.position_error, evaluation.angle_error) == pytest.approx((5, 2), abs=0.2)
    assert evaluation.f1 == evaluation.precision == evaluation.recall == 0.25
    assert pickle.dumps(recognizer) == model


@pytest.mark.parametrize(
    ("keywords", "expected_reason"), [({"min_score": 0.99999}, "min_score"), ({"scale": (0.5, 0.8)}, "scale")]
)
def test_false_negative_names_the_violated_limit(keywords, expected_reason):
    example = AnnotatedImage(render_parts([HOOK], POSES[:1]), annotate_poses("hook", POSES[:1]))
    (error,) = make_recognizer(hook=HOOK).evaluate_examples([example], **keywords).errors
    assert expected_reason in error.reason


def test_roi_ignore_and_labels_exclude_objects():
    recognizer, image = make_recognizer(hook=HOOK, cam=CAM), render_parts([HOOK] * 3)
    objects = [("hook", 60, 60), ("cam", 50, 170), ("untaught", 90, 190)]
    example = AnnotatedImage(image, objects, roi=(0, 0, 200, 220), ignore=[(152, 148)])
    assert get_counts(recognizer.evaluate_examples([example], labels=iter(["hook"]))) == (1, 0, 0)


def test_angles_are_compared_modulo_the_symmetry():
    square = make_rectangle(-20, 20, -20, 20)
    example = AnnotatedImage(render_parts([square] * 3), annotate_poses("square", POSES))
    assert get_counts(make_recognizer(square=square).evaluate_examples([example])) == (3, 0, 0)


@pytest.mark.parametrize("is_variant_true", [False, True])
def test_tuning_follows_the_annotations_on_a_variant_and_is_saved(is_variant_true, tmp_path):
    recognizer = make_recognizer(cam=CAM, lever=LEVER)
    recognizer.update_label("cam", min_score=0.9999 if is_variant_true else 0.02)
    shapes, true_count = [CAM, CAM, NOTCHED_CAM], 2 + is_variant_true
    example = AnnotatedImage(render_parts(shapes), annotate_poses("cam", POSES[:true_count]))
    report = recognizer.tune_parameters([example])
    assert report.before.errors
    assert get_counts(report.after) == (true_count, 0, 0)
    assert "min_score" in str(report)
    recognizer.save(tmp_path / "tuned.fov")
    tuned = foveate.Recognizer.load(tmp_path / "tuned.fov")
    unseen = AnnotatedImage(render_parts(shapes, OTHER_POSES), annotate_poses("cam", OTHER_POSES[:true_count]))
    assert get_counts(tuned.evaluate_examples([unseen])) == (true_count, 0, 0)
    assert {lesson.label: [*lesson.limits] for lesson in tuned.lessons} == {"cam": ["min_score"], "lever": []}


def test_tuning_narrows_the_scale_only_to_correct_an_error():
    recognizer, poses = make_recognizer(hook=HOOK), [*POSES, Pose(50, 170, 0, 0.6)]
    recognizer.tune_parameters([AnnotatedImage(render_parts([HOOK] * 3), annotate_poses("hook", POSES))])
    assert "scale" not in recognizer.lessons[0].limits
    poses[-1] = Pose(52, 165, 0, 1.4)
    report = recognizer.tune_parameters(
        [AnnotatedImage(render_parts([HOOK] * 4, poses), annotate_poses("hook", POSES))]
    )
    assert get_counts(report.after) == (3, 0, 0)
    low, high = recognizer.lessons[0].limits["scale"]
    assert low < 0.95 < 1.05 < high < 1.4


def test_tuning_widens_a_saved_limit_but_not_a_keyword():
    example = AnnotatedImage(render_parts([HOOK] * 3), annotate_poses("hook", POSES))
    recognizer = make_recognizer(hook=HOOK)
    assert recognizer.tune_parameters([example], angle=(0, 40), min_score=0.7).changes == []
    recognizer.update_label("hook", angle=(0, 40))
    assert get_counts(recognizer.tune_parameters([example]).after) == (3, 0, 0)


def render_cap(angle):
    """Render a disk with two faint holes in a fixture that does not turn with it."""
    holes = subtract_shapes(make_disk(27), make_disk(4, 15), make_disk(3, -6 + 12j))
    fixture = subtract_shapes(make_rectangle(-31, 31, 5, 31), make_rectangle(-8, 8, 0, 40), make_disk(27))
    parts = ((make_disk(27), 0, 90), (holes, angle, 25), (fixture, 0, 200))
    return 20 + sum(gain * render_coverage(shape, Pose(79.5, 79.5, turn, 2), 160, 160) for shape, turn, gain in parts)


def test_tuning_learns_the_regions_that_turn_with_the_object():
    recognizer = foveate.Recognizer()
    recognizer.teach("cap", render_cap(0), origin=(79.5, 79.5))
    examples = [AnnotatedImage(render_cap(angle), [("cap", 82, 77, angle)]) for angle in (50, 130, -160, -85)]
    assert recognizer.tune_parameters(examples, average_lessons=False, scale=1).after.true_positive_count == 0
    assert get_counts(recognizer.tune_parameters(examples, scale=1).after) == (4, 0, 0)
    (match,) = recognizer.find(render_cap(-30), scale=1)
    assert (match.view, match.x, match.y, match.angle) == pytest.approx((0, 79.5, 79.5, -30), abs=1.5)


@pytest.mark.parametrize("has_variation", [False, True])
def test_tuning_keeps_the_lesson_of_an_inspection(has_variation):
    recognizer = foveate.Recognizer()
    recognizer.teach("cap", render_cap(0), origin=(79.5, 79.5))
    if has_variation:
        recognizer.teach_variation("cap", [render_cap(angle) for angle in (-2, 0, 2)], scale=1)
    else:
        recognizer.add_check("cap", "surface", foveate.DefectCheck())
    edge_points = recognizer.lessons[0].edge_points
    examples = [AnnotatedImage(render_cap(angle), [("cap", 82, 77, angle)]) for angle in (50, 130, -160, -85)]
    recognizer.tune_parameters(examples, scale=1)
    np.testing.assert_array_equal(recognizer.lessons[0].edge_points, edge_points)


def test_added_view_reports_the_pose_of_its_lesson():
    other_cam = subtract_shapes(CAM, make_rectangle(2, 14, -3, 12))
    recognizer = foveate.Recognizer()
    recognizer.teach("cam", **make_lesson(CAM), reference_angle=10)
    shapes = [CAM, other_cam, NOTCHED_CAM]
    example = AnnotatedImage(render_parts(shapes), [("cam", pose.x, pose.y) for pose in POSES[:2]])
    report = recognizer.tune_parameters([example], average_lessons=False, add_views=True)
    assert get_counts(report.after) == (2, 0, 0)
    pose = OTHER_POSES[0]
    (match,) = recognizer.find(render_parts([other_cam], [pose]))
    assert (match.view, match.x, match.y, match.angle) == pytest.approx((1, pose.x, pose.y, pose.angle + 10), abs=0.9)
    assert match.scale == pytest.approx(pose.scale, abs=0.02)


def test_contradictory_examples_do_not_make_the_result_worse():
    image, recognizer = render_parts([HOOK] * 3), make_recognizer(hook=HOOK)
    examples = [AnnotatedImage(image, annotate_poses("hook", poses)) for poses in (POSES, POSES[:1])]
    report = recognizer.tune_parameters(examples)
    assert len(report.after.errors) <= len(report.before.errors) == 2
    assert get_counts(recognizer.evaluate_examples(examples)) == get_counts(report.after)


def test_tuning_keeps_a_drawing():
    recognizer = foveate.Recognizer()
    recognizer.teach_outline("plate", [(-20, -12), (20, -12), (20, 12), (-20, 12)], 1)
    edge_points = recognizer.lessons[0].edge_points
    plate = make_rectangle(-20, 20, -12, 12)
    variant = subtract_shapes(plate, make_disk(6, 12j))
    recognizer.tune_parameters(
        [AnnotatedImage(render_parts([variant, variant, plate]), annotate_poses("plate", POSES[:2]))]
    )
    np.testing.assert_array_equal(recognizer.lessons[0].edge_points, edge_points)


@pytest.mark.parametrize(
    ("make_examples", "error_type", "message"),
    [
        (lambda image: [], ValueError, "one or more"),
        (lambda image: AnnotatedImage(image, []), TypeError, "a list"),
        (lambda image: [AnnotatedImage(image, [("hok", 1, 2)])], ValueError, "'hok' has not been taught"),
        (lambda image: [AnnotatedImage(image, [("hook", 1)])], TypeError, r"objects\[0\]"),
        (lambda image: [AnnotatedImage(image, [("hook", 1, np.nan)])], ValueError, "finite"),
        (lambda image: [AnnotatedImage(image, [], roi=(0, 0, 0, 5))], ValueError, "roi"),
    ],
)
def test_invalid_examples_are_rejected(make_examples, error_type, message):
    with pytest.raises(error_type, match=message):
        make_recognizer(hook=HOOK).tune_parameters(make_examples(render_scene()))
