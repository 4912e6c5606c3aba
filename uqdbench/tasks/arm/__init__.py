"""The planar arms: their tasks, special noise, optimum and damage cases."""
