"""The only code that imports clang."""
