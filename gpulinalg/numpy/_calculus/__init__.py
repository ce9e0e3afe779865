"""Calculus on sampled functions."""
