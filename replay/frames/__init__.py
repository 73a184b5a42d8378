"""Frames: where each body was and what it did, whatever the source."""
