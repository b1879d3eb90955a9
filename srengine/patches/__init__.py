"""Cutting an image into patches, finding similar ones, and coding them sparsely."""
