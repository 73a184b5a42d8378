"""Readers and writers for the files that people bring: tables, TOML and GeoJSON."""
