"""Evidence for an incident: measurements from Frames, and what-ifs from an engine."""
