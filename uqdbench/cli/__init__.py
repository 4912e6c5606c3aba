"""The command line. `main` parses arguments, and the other files do the work."""
