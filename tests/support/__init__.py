"""Scene generators, reference implementations and helpers for the tests, benchmarks and training scripts."""
