"""Data that comes from, or goes to, the host and other libraries."""
