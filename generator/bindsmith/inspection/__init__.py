"""Tells users about their bindings: what is bound, and what has changed."""
