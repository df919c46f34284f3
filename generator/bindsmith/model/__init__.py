"""What the C++ declares, as frozen data."""
