"""The deceptive mazes."""
