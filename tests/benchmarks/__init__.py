"""Benchmarks. Run one from the repository root: PYTHONPATH=tests python -m benchmarks.NAME"""
