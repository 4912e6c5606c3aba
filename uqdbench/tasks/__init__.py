"""Tasks: an environment and a list of uncertainties, behind an ID."""
