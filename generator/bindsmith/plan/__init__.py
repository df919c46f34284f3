"""Decides how each declaration is bound, one pass a file."""
