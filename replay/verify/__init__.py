"""Checks a race's claims against its causes."""
