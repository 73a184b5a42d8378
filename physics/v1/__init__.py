"""Physics version 1. It is frozen: a change of behaviour takes a new version."""
