"""Renders a plan through the templates."""
