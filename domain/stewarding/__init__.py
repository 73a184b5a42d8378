"""Protests, rulings, penalties, and the advice on who was at fault."""
