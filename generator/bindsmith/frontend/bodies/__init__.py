"""Reads what function bodies do: where addresses go, how far pointers reach, and what is overwritten."""
