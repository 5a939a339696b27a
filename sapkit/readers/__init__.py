"""From the files that people have to one tidy table, with a row for each run."""
