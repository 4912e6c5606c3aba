"""Records of runs, the folders that hold them, ranking, publishing and verifying."""
