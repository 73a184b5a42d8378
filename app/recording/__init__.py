"""From a plan to a recorded race: the grid, its drivers, race control and tournaments."""
