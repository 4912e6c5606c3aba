"""Jobs, what identifies them, and the workers that carry them out."""
