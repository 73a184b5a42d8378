"""Races whose positions were recorded elsewhere: the samples, and what follows from them."""
