"""Reading results, and turning rows into cells and pairs."""
