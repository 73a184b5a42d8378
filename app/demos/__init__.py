"""The races and the season that `referee demo` shows."""
