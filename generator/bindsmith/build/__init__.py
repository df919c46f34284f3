"""Compiles generated sources into modules and wheels."""
