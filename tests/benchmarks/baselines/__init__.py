"""OpenCV and NumPy pipelines that the benchmarks compare with foveate."""
