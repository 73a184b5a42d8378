"""The `.race` file, and the seals that sign a race."""
