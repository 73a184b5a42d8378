"""The commands that a race takes, and the events that answer them."""
