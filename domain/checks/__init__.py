"""Checks on the tracks, vehicles and rulesets that users write."""
