"""Whether a benchmark has enough items, and one-off questions of size."""
