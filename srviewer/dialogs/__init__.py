"""Questions that open in a window of their own."""
