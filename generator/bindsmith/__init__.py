"""Generates Python bindings from unmodified C++ headers."""
