"""Tracks, vehicles, modes and race plans, shipped or written by a user."""
