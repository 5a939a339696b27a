"""Whole studies drawn from scenarios, and judged by the code that judges real ones."""
