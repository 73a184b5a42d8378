"""Cooking: checks a pack of content before anyone races it. No race can reach this code."""
