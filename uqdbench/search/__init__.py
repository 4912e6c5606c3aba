"""The algorithm interface, and the parts that algorithms are made of."""
