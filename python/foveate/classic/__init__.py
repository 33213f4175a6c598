"""The two published systems and their stages. The package `foveate` exports the same names."""

from foveate.classic.associative_memory import AssociativeMemory
from foveate.classic.attention import (
    Attention,
    FilterBank,
    NeuralField,
    ProminentScale,
    ScaleEvidence,
    Visit,
    attend,
    attend_objects,
    prominent_scales,
    rescale,
    scale_evidence,
)
from foveate.classic.log_polar import LogPolarMap, Spectra
from foveate.classic.recall import Recall
from foveate.classic.recognizer import ClassicRecognizer

__all__ = [
    "AssociativeMemory",
    "Attention",
    "ClassicRecognizer",
    "FilterBank",
    "LogPolarMap",
    "NeuralField",
    "ProminentScale",
    "Recall",
    "ScaleEvidence",
    "Spectra",
    "Visit",
    "attend",
    "attend_objects",
    "prominent_scales",
    "rescale",
    "scale_evidence",
]
