"""Readers of files that hold recorded positions. Each gives a `Recording`."""
