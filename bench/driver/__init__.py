"""The benchmark driver; see docs/benchmarks.md."""
