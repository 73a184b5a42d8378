"""Decoders of the packets that games send while they run. None opens a socket or reads a clock."""
