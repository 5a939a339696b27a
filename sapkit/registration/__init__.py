"""What a report and the terminal say of a study's record, its shakedown, its sources and its provenance."""
