"""What is open, what is chosen and what follows from the two. No widgets."""
