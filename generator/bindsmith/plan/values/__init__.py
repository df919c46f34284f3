"""Chooses how each C++ type crosses to and from Python."""
