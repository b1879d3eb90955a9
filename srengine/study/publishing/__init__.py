"""Figures, and the project files from which they can be made again."""
