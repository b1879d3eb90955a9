"""The network of the method `unrolled`. Training it needs PyTorch, and running it does not."""
