"""What `referee demo` shows, made through the public API."""
