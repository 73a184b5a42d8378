"""The stewards' room: decisions, their receipts, and the document that a league posts."""
