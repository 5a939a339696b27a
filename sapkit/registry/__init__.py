"""The registration record: freezing a plan, amending it, recording its verdict, and checking all three."""
