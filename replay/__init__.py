"""The log: storing, recording, verifying and carrying races."""
