"""The report's page: its template and scripts, and the numbers that they draw."""
