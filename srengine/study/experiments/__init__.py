"""Many runs at once: comparisons over sets of images, and sweeps."""
