"""What each command does and prints, once `cli` has parsed its arguments."""
