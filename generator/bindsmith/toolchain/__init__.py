"""The compiler, the Python and the settings that a command works with."""
