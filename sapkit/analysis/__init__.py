"""From cells to findings and a verdict."""
