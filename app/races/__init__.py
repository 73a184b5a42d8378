"""Finds races by id or file, reads them, and moves them in and out of a store."""
