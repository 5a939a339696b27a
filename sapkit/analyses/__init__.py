"""One folder for each kind of study, with its steps, words, tables and figures."""
