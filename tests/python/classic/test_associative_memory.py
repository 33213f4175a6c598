"""`AssociativeMemory` against the equations of Wechsler and Zimmerman."""

import numpy as np
import pytest
from foveate import AssociativeMemory


def sample_normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


STIMULI, RESPONSES = sample_normal(12, 60), sample_normal(12, 45, seed=1)
MEMORY = AssociativeMemory(STIMULI, RESPONSES)


@pytest.mark.parametrize(
    "stimuli",
    [STIMULI, STIMULI[:, :5], STIMULI[[0, 1, 2] * 4], 0 * STIMULI, 1e-30 * STIMULI],
    ids=["independent", "overdetermined", "duplicated", "zero", "tiny"],
)
def test_matrix_weights_and_recall_equal_pseudoinverse_solution_at_any_rank(stimuli):
    memory, pseudoinverse = AssociativeMemory(stimuli, RESPONSES), np.linalg.pinv(stimuli.T)
    queries = sample_normal(3, stimuli.shape[1], seed=2)
    assert memory.matrix == pytest.approx(RESPONSES.T @ pseudoinverse)
    assert memory.weights(queries) == pytest.approx(queries @ pseudoinverse.T)
    assert memory.recall(queries[0]) == pytest.approx(RESPONSES.T @ pseudoinverse @ queries[0])


def test_ridge_applies_tikhonov_regularization_and_reduces_noise_gain():
    memory = AssociativeMemory(STIMULI, RESPONSES, ridge=30)
    assert memory.matrix == pytest.approx(RESPONSES.T @ np.linalg.solve(STIMULI @ STIMULI.T + 30 * np.eye(12), STIMULI))
    assert memory.noise_gain < MEMORY.noise_gain


def test_noise_gain_of_equation_9_is_exact_and_noise_bound_of_equation_11_is_upper_bound():
    measured_gain = np.var(MEMORY.recall(STIMULI[4] + sample_normal(3000, 60, seed=3)) - RESPONSES[4])
    assert MEMORY.noise_gain == pytest.approx(measured_gain, rel=0.05)
    expected_bound = np.trace(RESPONSES.T @ RESPONSES) * np.trace(np.linalg.inv(STIMULI @ STIMULI.T)) / 45
    assert MEMORY.noise_bound == pytest.approx(expected_bound)
    assert expected_bound > 5 * measured_gain


def test_noise_gain_of_autoassociative_memory_follows_equation_10():
    stimulus_count, dimension = STIMULI.shape
    assert AssociativeMemory(STIMULI, STIMULI).noise_gain == pytest.approx(stimulus_count / dimension)


def test_settle_is_more_accurate_than_linear_recall_for_noisy_stimuli():
    stimuli, responses = sample_normal(40, 60) + 2 * sample_normal(60, seed=5), np.eye(40)
    memory, true_indices = AssociativeMemory(stimuli, responses), np.arange(400) % 40
    queries = stimuli[true_indices] + 1.5 * sample_normal(400, 60, seed=4)
    linear, settled = memory.recall(queries), memory.settle(queries)
    assert np.mean(settled.argmax(1) == true_indices) > np.mean(linear.argmax(1) == true_indices) + 0.1
    assert np.var(settled - responses[true_indices]) < np.var(linear - responses[true_indices]) / 10
    nearest_indices = np.linalg.norm(queries[:, None] - stimuli, axis=2).argmin(1)
    assert np.mean(memory.settled_weights(queries).argmax(1) == nearest_indices) > 0.99


def test_settle_returns_exact_responses_for_stored_stimuli_despite_crosstalk():
    memory = AssociativeMemory(STIMULI[:, :5], RESPONSES)
    assert memory.settle(STIMULI[:, :5]) == pytest.approx(RESPONSES)
    assert abs(memory.recall(STIMULI[:, :5]) - RESPONSES).max() > 1


@pytest.mark.parametrize("fraction", [0, 0.3, 0.5, 0.75, 0.9, 1])
def test_damaged_zeroes_fraction_of_matrix_that_every_method_uses(fraction):
    damaged_memory = MEMORY.damaged(fraction, seed=1)
    matrix = damaged_memory.matrix
    assert np.mean(matrix == 0) == pytest.approx(fraction)
    assert matrix[matrix != 0] == pytest.approx(MEMORY.matrix[matrix != 0])
    assert damaged_memory.recall(STIMULI[2]) == pytest.approx(matrix @ STIMULI[2])
    assert damaged_memory.settle(STIMULI[2] + 0.1) == pytest.approx(matrix @ STIMULI[2])
    assert damaged_memory.weights(STIMULI[2]) == pytest.approx(np.linalg.pinv(RESPONSES.T) @ matrix @ STIMULI[2])
    assert damaged_memory.noise_gain == pytest.approx(np.sum(matrix**2) / 45)


def test_damaged_selects_elements_by_seed():
    matrix, same_seed_matrix, other_seed_matrix = (MEMORY.damaged(0.5, seed).matrix for seed in (1, 1, 2))
    assert np.array_equal(matrix, same_seed_matrix)
    assert np.mean((matrix == 0) == (other_seed_matrix == 0)) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("invalid_call", "error_type", "pattern"),
    [
        (lambda: AssociativeMemory(STIMULI, RESPONSES[:3]), ValueError, "12 rows and responses 3"),
        (lambda: AssociativeMemory(STIMULI[0], RESPONSES), ValueError, r"stimuli has shape \(60,\)"),
        (lambda: AssociativeMemory(STIMULI[:0], RESPONSES[:0]), ValueError, "at least one vector"),
        (lambda: AssociativeMemory([[1], [1, 2]], [[1], [2]]), ValueError, "different lengths"),
        (lambda: AssociativeMemory(STIMULI, 1j * RESPONSES), TypeError, "responses has dtype complex"),
        (lambda: AssociativeMemory(STIMULI * np.inf, RESPONSES), ValueError, "stimuli holds values"),
        (lambda: AssociativeMemory(STIMULI, RESPONSES, -1), ValueError, "ridge is -1"),
        (lambda: MEMORY.recall([1, 2]), ValueError, "stimulus has 2 elements"),
        (lambda: MEMORY.settle(STIMULI[0] * np.nan), ValueError, "NaN"),
        (lambda: MEMORY.damaged(50), ValueError, "share is 50"),
        (lambda: MEMORY.damaged(0.5, -1), ValueError, "seed is -1"),
    ],
)
def test_error_names_invalid_argument(invalid_call, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        invalid_call()


def test_compute_residual_is_fraction_of_stimulus_outside_span_of_dependent_stimuli():
    memory = AssociativeMemory([[1, 0, 0], [0, 2, 0], [1, 2, 0]], np.eye(3))
    stimuli = [[5, -1, 0], [3, 0, 4], [0, 0, 7], [0, 0, 0]]
    assert memory.compute_residual(stimuli) == pytest.approx([0, 0.8, 1, 0], abs=1e-12)
    assert memory.damaged(0.5).compute_residual([3, 0, 4]) == pytest.approx(0.8)
