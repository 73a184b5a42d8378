"""Records races from the packets that games send while they run."""
