"""Tasks on which fitness and reproducibility conflict, and the user states a preference."""
