"""Reads presets and locates what they name."""
