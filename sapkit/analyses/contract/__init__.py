"""A staged contract on which difficulty axes of a benchmark are measurable."""
