"""Whether a plan can succeed: its simulation in words, tables and figures."""
