"""What follows from a mode: its screen panels, its scenery and its heats."""
