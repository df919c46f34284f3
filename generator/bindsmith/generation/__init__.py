"""Turns a preset into generated files, and keeps them until something that they came from changes."""
