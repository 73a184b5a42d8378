"""Drives an engine: to record a race, to replay it and to seek in it."""
