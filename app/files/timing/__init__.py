"""Readers of result files. Each gives a `Timesheet`; `kinds` picks the reader by content."""
