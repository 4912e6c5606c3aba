"""What tasks and algorithms both stand on: checks, cells, compiled maths."""
