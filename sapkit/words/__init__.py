"""Numbers, names and rules as the report, the terminal and the exports word them. No statistic is computed here."""
