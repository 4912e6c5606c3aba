"""The generated landscapes: their instances, tasks and optimum."""
