"""The main window, and all that joins its parts."""
