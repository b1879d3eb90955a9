"""Tables of numbers, and their formats."""
