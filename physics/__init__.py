"""The deterministic 60 Hz simulation, and the bots that drive in it."""
