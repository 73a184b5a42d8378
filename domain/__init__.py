"""Values, events and rules. Nothing here reads a file or a clock."""
