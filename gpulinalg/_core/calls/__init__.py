"""Ufuncs, operators and reductions, as pending work."""
