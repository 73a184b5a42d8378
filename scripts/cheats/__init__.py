"""Generates honest runs and cheats from a seed, submits them to boards, and counts the flags."""
