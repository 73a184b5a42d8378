"""Fuzzing of every reader, and of the step under extreme set-ups."""
