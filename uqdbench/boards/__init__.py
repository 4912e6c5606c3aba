"""Suites, many runs, and the tables, figures and pages made from them."""
