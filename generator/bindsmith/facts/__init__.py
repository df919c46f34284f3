"""What is true of a type: its form, what it can do, and what it can point at. Every question is pure and cached."""
