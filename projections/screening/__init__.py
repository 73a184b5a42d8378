"""Statistics on inputs and laps that point to a cheat."""
