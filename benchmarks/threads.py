"""One thread on both sides of every comparison."""

import torch
from threadpoolctl import threadpool_limits


def use_one_thread() -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)
