"""The docks that sweep parameters and compare methods over a set of images."""
