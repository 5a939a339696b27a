"""The result files of evaluation harnesses.

A module for each harness reads its files as `Log`s. `combining` then settles, once for the whole study, what counts,
what is an arm and a task, and which score leads, and gives every harness the same columns.
"""
