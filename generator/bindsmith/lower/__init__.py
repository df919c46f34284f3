"""Writes a plan's C++ fragments and stub text. It decides nothing, and cannot refuse."""
