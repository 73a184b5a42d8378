"""Read models, built from events alone."""
