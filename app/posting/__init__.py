"""Tells a league its results: as chat messages, as pictures, and through a Discord webhook."""
