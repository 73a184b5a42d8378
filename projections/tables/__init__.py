"""The read models: SQLite tables that follow the log."""
