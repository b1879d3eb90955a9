"""Many runs at once: comparisons over sets of images, and sweeps. See docs/experiments.md."""

import time

STARTED = time.time()  # code that was edited later may not be the code that is running
