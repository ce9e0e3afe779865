"""Repeating, padding, adding and removing elements."""
