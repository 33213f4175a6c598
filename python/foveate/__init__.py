"""Teach one image of a flat object; find it at any position, rotation and scale."""

from foveate import _core
from foveate.annotations import AnnotatedImage, AnnotatedObject
from foveate.checks import AngleGauge, CaliperGauge, CircleGauge, DefectCheck, DistanceGauge, LineGauge
from foveate.comparison import Comparison, Defect
from foveate.evaluation import Evaluation, Misdetection, TuningReport
from foveate.explanation import Candidate, Explanation, Fixation, SearchStatistics, StepStatistics
from foveate.inspection_result import CheckInfo, CheckResult, InspectionResult
from foveate.io.images import ImageLike, read_image
from foveate.lens import Lens
from foveate.lessons import Lesson, LookAlikeWarning
from foveate.locate import locate_instances, locate_template
from foveate.match import Match, Matches
from foveate.plane import Plane
from foveate.recognizer import Recognizer
lazy from foveate.checkerboard import CameraCalibration, calibrate_camera
lazy from foveate.classic import (
    AssociativeMemory,
    Attention,
    ClassicRecognizer,
    FilterBank,
    LogPolarMap,
    NeuralField,
    ProminentScale,
    Recall,
    ScaleEvidence,
    Spectra,
    Visit,
    attend,
    attend_objects,
    prominent_scales,
    rescale,
    scale_evidence,
)
lazy from foveate.io.annotation_files import read_annotations
lazy from foveate.io.outlines import read_outline
lazy from foveate.visualization.draw_matches import draw
lazy from foveate.visualization.inspection_figure import draw_inspection
lazy from foveate.visualization.recall_figure import plot_objects, plot_recall
lazy from foveate.visualization.scales_figure import plot_scales

__version__ = _core.VERSION

__all__ = [
    "AngleGauge",
    "AnnotatedImage",
    "AnnotatedObject",
    "AssociativeMemory",
    "Attention",
    "CaliperGauge",
    "CameraCalibration",
    "Candidate",
    "CheckInfo",
    "CheckResult",
    "CircleGauge",
    "ClassicRecognizer",
    "Comparison",
    "Defect",
    "DefectCheck",
    "DistanceGauge",
    "Evaluation",
    "Explanation",
    "FilterBank",
    "Fixation",
    "ImageLike",
    "InspectionResult",
    "Lens",
    "Lesson",
    "LineGauge",
    "LogPolarMap",
    "LookAlikeWarning",
    "Match",
    "Matches",
    "Misdetection",
    "NeuralField",
    "Plane",
    "ProminentScale",
    "Recall",
    "Recognizer",
    "ScaleEvidence",
    "SearchStatistics",
    "Spectra",
    "StepStatistics",
    "TuningReport",
    "Visit",
    "attend",
    "attend_objects",
    "calibrate_camera",
    "draw",
    "draw_inspection",
    "locate_instances",
    "locate_template",
    "plot_objects",
    "plot_recall",
    "plot_scales",
    "prominent_scales",
    "read_annotations",
    "read_image",
    "read_outline",
    "rescale",
    "scale_evidence",
]
