"""Compiles generated sources into modules."""
