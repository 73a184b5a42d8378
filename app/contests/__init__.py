"""Contests between driver programs that nobody need trust."""
