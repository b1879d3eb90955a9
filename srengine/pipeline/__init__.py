"""What surrounds every method: checks, normalisation, tiles and safeguards."""
