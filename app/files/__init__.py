"""Readers and writers of users' files: tables, results, TOML and GeoJSON."""
