"""Pure functions on arrays whose leading axis is studies. NaN marks a missing value."""
