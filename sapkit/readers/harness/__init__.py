"""The result files of evaluation harnesses, each read to the same columns."""
