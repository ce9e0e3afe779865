"""The engine: it records calls, plans kernels for them, and runs them when a value is needed."""
