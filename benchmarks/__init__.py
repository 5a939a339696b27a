"""Timings against other tools, and the calibration table."""
