"""Seasons, licences, leaderboards and anti-cheat flags."""
