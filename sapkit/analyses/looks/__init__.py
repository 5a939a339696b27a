"""Interim looks: their boundaries, a study's course through them, and the runs that they save."""
