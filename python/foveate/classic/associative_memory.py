"""The distributed associative memory of Wechsler and Zimmerman."""

import copy
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from foveate._core import classic as core
from foveate._util.type_aliases import FloatArray
from foveate._util.validation import parse_float, parse_float_array, parse_seed


class AssociativeMemory:
    """The matrix M = R S+ that maps each stimulus to its response, computed by singular value decomposition.

    Each method accepts one stimulus, or a matrix with one stimulus per row.

    Parameters
    ----------
    stimuli, responses
        Real matrices with one vector per row, and the same number of rows.
    ridge
        If positive, each singular value s is inverted as s / (s**2 + ridge), which trades exact recall for less noise.

    Examples
    --------
    >>> memory = AssociativeMemory([[1, 0, 0], [1, 1, 0]], [[10], [20]])
    >>> memory.recall([1, 0.9, 0.3]).round(), memory.settle([1, 0.9, 0.3]).round()
    (array([19.]), array([20.]))
    """

    def __init__(self, stimuli: ArrayLike, responses: ArrayLike, ridge: float = 0.0) -> None:
        expected = "a real matrix with one vector per row"
        self._core = core.AssociativeMemory(
            parse_float_array(stimuli, "stimuli", expected, 2),
            parse_float_array(responses, "responses", expected, 2),
            parse_float(ridge, "ridge"),
        )

    def recall(self, stimulus: ArrayLike) -> FloatArray:
        """Return the response M s."""
        return _apply_to_stimuli(self._core.recall, stimulus)

    def weights(self, stimulus: ArrayLike) -> FloatArray:
        """Return the classification vector S+ s: the coefficient of each stored response in the recall."""
        return _apply_to_stimuli(self._core.weights, stimulus)

    def compute_residual(self, stimulus: ArrayLike) -> FloatArray | float:
        """Return the fraction of `stimulus`, 0 to 1, outside the span of the stored stimuli: |s - S S+ s| / |s|."""
        return _apply_to_stimuli(self._core.compute_residual, stimulus)

    def settle(self, stimulus: ArrayLike) -> FloatArray:
        """Return the response by nonlinear recall, which removes noise and crosstalk.

        The stored stimuli compete for the state through a sigmoid, and their mixture is fed back until it converges.
        """
        return _apply_to_stimuli(self._core.settle, stimulus)

    def settled_weights(self, stimulus: ArrayLike) -> FloatArray:
        """Return the weight of each association in the state to which `settle` converges."""
        return _apply_to_stimuli(self._core.settled_weights, stimulus)

    def damaged(self, share: float, seed: int = 0) -> AssociativeMemory:
        """Return a copy in which the fraction `share` of the elements of M, chosen at random, is set to zero.

        The copy computes `weights` from its recall, so they are degraded too.
        """
        memory = copy.copy(self)
        memory._core = self._core.damaged(parse_float(share, "share"), parse_seed(seed))
        return memory

    @property
    def matrix(self) -> FloatArray:
        """M, with a row for each element of a response. It is computed from its factors on every access."""
        return self._core.matrix()

    @property
    def noise_gain(self) -> float:
        """The variance of a response's elements when the stimulus has additive white noise of unit variance."""
        return self._core.noise_gain()

    @property
    def noise_bound(self) -> float:
        """The upper bound on `noise_gain` from the paper's equation 11."""
        return self._core.noise_bound()


def _apply_to_stimuli[Result](method: Callable[[FloatArray], Result], stimulus: ArrayLike) -> Result | FloatArray:
    expected = "a real vector, or a matrix with one vector per row"
    stimuli = parse_float_array(stimulus, "stimulus", expected, 1, 2)
    if stimuli.size == 0:
        raise ValueError(f"stimulus is empty; pass {expected}")
    return method(stimuli) if stimuli.ndim == 1 else np.array([method(row) for row in stimuli])
