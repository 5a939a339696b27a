"""The plan itself, in tables and diagrams: its estimands, tests, boundaries, endpoints and rules."""
