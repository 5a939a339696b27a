"""A comparison of arms: its findings, its verdict, and the chapters of its plan."""
