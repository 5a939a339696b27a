"""Showing: the blocks that a chapter's cell displays, the figures' style, and which cells apply to a study."""
