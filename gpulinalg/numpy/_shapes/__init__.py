"""Reshaping, joining and splitting."""
