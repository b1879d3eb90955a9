"""Speed: the thread pool, vectors and compiled kernels. No imaging."""
