"""One run under a budget, and its scores."""
