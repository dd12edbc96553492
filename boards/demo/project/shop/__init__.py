"""A small grocery."""
