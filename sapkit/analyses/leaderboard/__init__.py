"""Leaderboards: many arms ranked on one endpoint, with an interval for each rank."""
