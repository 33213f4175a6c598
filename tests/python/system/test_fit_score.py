"""The script that fits the weights of the score."""

import numpy as np
import pytest
from benchmarks import fit_score
from foveate import _core
from PIL import Image
from support.synthetic_shapes import CAM, Pose, make_recognizer, make_rectangle, render_scene, subtract_shapes


def test_compute_scores_reproduces_score_of_each_candidate():
    scene = render_scene((subtract_shapes(CAM, make_rectangle(12, 40, -40, 40)), Pose(150, 110, 30, 1.5)))
    candidates = make_recognizer(cam=CAM).explain(scene).candidates
    evidence = np.float32([list(candidate.evidence.values()) for candidate in candidates])
    assert _core.compute_scores(evidence, {}) == pytest.approx([candidate.match.score for candidate in candidates])


def test_fit_weights_rejects_truncated_part_that_is_not_annotated(tmp_path):
    truncated = subtract_shapes(CAM, make_rectangle(15, 40, -40, 40))
    scene = render_scene((CAM, Pose(70, 110, 30)), (truncated, Pose(220, 110, 30)))
    recognizer = make_recognizer(cam=CAM)
    recognizer.save(tmp_path / "model.fov")
    Image.fromarray(scene).save(tmp_path / "scene.png")
    (tmp_path / "truth.csv").write_text("image,label,x,y\nscene.png,cam,70,110\n", encoding="utf-8")
    job = fit_score.load_job(tmp_path)
    assert fit_score.compute_f1(job, {}) == pytest.approx(200 / 3)
    assert fit_score.compute_f1(job, fit_score.fit_weights([job])) == 100
