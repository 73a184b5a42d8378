"""Races that run against the wall clock, for drivers who are somewhere else."""
