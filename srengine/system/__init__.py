"""The machine: files, the log, and what surrounds a command. No imaging."""
