"""Writes and edits presets."""
