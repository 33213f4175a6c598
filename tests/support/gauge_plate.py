"""A plate with known dimensions, and gauges for them. Positions are complex, relative to the plate's center."""

import cv2
import foveate
import numpy as np

from support.synthetic_shapes import Pose, make_disk, make_rectangle, render_scene, subtract_shapes

PLATE_SIDE, PLATE_CENTER = 160, 79.5
PLATE_POSE = Pose(PLATE_CENTER, PLATE_CENTER)


def make_plate(width=100, bore_diameter=24, hole_position=25 - 12j):
    """Return a plate of `width` x 60 with a bore at -20 and a hole of diameter 12."""
    holes = make_disk(bore_diameter / 2, -20), make_disk(6, hole_position)
    return subtract_shapes(make_rectangle(-width / 2, width / 2, -30, 30), *holes)


def render_plate(shape, pose=PLATE_POSE, blur=0, noise_stddev=0, seed=0):
    """Return a float image whose side is PLATE_SIDE times the scale of `pose`, at least 1."""
    side = round(PLATE_SIDE * max(pose.scale, 1))
    image = render_scene((shape, pose), size=(side, side)).astype(np.float64)
    if blur:
        image = cv2.GaussianBlur(image, (0, 0), blur)
    return np.random.default_rng(seed).normal(image, noise_stddev)


def to_lesson_point(position):
    return PLATE_CENTER + position.real, PLATE_CENTER + position.imag


def make_line(start, end, **keywords):
    return foveate.LineGauge(to_lesson_point(start), to_lesson_point(end), **keywords)


BORE = foveate.CircleGauge(to_lesson_point(-20), 24)
HOLE = foveate.CircleGauge(to_lesson_point(25 - 12j), 12)
WIDTH = foveate.CaliperGauge(to_lesson_point(-60 + 20j), to_lesson_point(60 + 20j))
BOTTOM, LEFT, RIGHT = make_line(-44 + 30j, 44 + 30j), make_line(-50 + 24j, -50 - 24j), make_line(50 + 24j, 50 - 24j)

# The gauge, and its value on the default plate.
PLATE_GAUGES = {
    "caliper": (WIDTH, 100),
    "circle": (BORE, 24),
    "center to center": (foveate.DistanceGauge(BORE, HOLE), abs(45 - 12j)),
    "center to line": (foveate.DistanceGauge(BORE, BOTTOM), 30),
    "line to line": (foveate.DistanceGauge(LEFT, RIGHT), 100),
    "angle": (foveate.AngleGauge(BOTTOM, RIGHT), 90),
}


def make_plate_recognizer():
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("plate", render_plate(make_plate()), origin=to_lesson_point(0))
    return recognizer
