"""Reading and writing through an index."""
