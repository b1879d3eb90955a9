"""Matrix products inside kernels. BLAS spends more on arranging such small ones than on them."""

from srengine.arrays import Floats
from srengine.compute.simd import STRIP, aligned, kernel, load_strip, store


@kernel
def multiply(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for at least STRIP columns. The sums of six rows stay in registers."""
    (count, depth), width = left.shape, right.shape[1]
    if depth != len(right) or width < STRIP:
        raise ValueError("the matrices do not fit")
    product = aligned(count * width).reshape(count, width)
    zero = load_strip(right, 0) * 0
    for column in range(0, width, STRIP):
        column = min(column, width - STRIP)  # the last strip overlaps, and so do the last rows
        for i in range(0, count, 6):
            last = count - 1
            r1, r2, r3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
            r4, r5 = min(i + 4, last), min(i + 5, last)
            s0 = s1 = s2 = s3 = s4 = s5 = zero
            for k in range(depth):
                strip = load_strip(right, k * width + column)
                s0, s1, s2 = (
                    s0 + strip * left[i, k],
                    s1 + strip * left[r1, k],
                    s2 + strip * left[r2, k],
                )
                s3, s4, s5 = (
                    s3 + strip * left[r3, k],
                    s4 + strip * left[r4, k],
                    s5 + strip * left[r5, k],
                )
            store(product, i * width + column, s0)
            store(product, r1 * width + column, s1)
            store(product, r2 * width + column, s2)
            store(product, r3 * width + column, s3)
            store(product, r4 * width + column, s4)
            store(product, r5 * width + column, s5)
    return product
