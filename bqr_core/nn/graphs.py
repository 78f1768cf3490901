"""Replaying a training step as a CUDA graph, which turns some thirty kernel launches into one."""

import logging
import threading
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

_log = logging.getLogger(__name__)
_one_capture_at_a_time = threading.Lock()


def replayable(step: Callable[[], None], state: Sequence[Tensor]) -> Callable[[], None]:
    """``step`` as a graph on CUDA; ``step`` itself elsewhere, or if the capture fails.

    ``state`` is everything that a step changes for good. The warm-up moves it, so it is put back in place.
    """
    if not state[0].is_cuda:
        return step
    saved = [tensor.clone() for tensor in state]
    try:
        with _one_capture_at_a_time, torch.cuda.device(state[0].device):
            return _capture(step)
    except RuntimeError as error:
        _log.warning("CUDA graph capture failed, so steps run one kernel at a time: %s", error)
        return step
    finally:
        for tensor, before in zip(state, saved, strict=True):
            tensor.copy_(before)


def _capture(step: Callable[[], None]) -> Callable[[], None]:
    home, side, graph = torch.cuda.current_stream(), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(home)
    try:
        with torch.cuda.stream(side):
            for _ in range(3):
                step()
        with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
            step()
    finally:
        torch.cuda.set_stream(home)  # a failed capture can leave the side stream current
        home.wait_stream(side)

    def replay(_owner_of_buffers: object = step) -> None:
        graph.replay()

    return replay
