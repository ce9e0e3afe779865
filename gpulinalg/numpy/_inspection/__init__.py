"""Questions about dtypes and memory."""
