"""Replaying a training step as a CUDA graph, which turns some thirty kernel launches into one."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor

Step = Callable[[], None]

STREAMS = 32  # that torch hands out in rotation

_log = logging.getLogger(__name__)
_one_at_a_time = threading.RLock()
_held_streams: set[torch.cuda.Stream] = set()


@contextmanager
def replayable(step: Step, state: Sequence[Tensor]) -> Iterator[Step]:
    """``step`` as a graph on CUDA; ``step`` itself elsewhere, when no stream is free, or if the capture fails.

    ``state`` is everything that a step changes for good. The warm-up moves it, so it is put back in place.
    A graph has its stream to itself for as long as it lives: one that dies frees that stream's cuBLAS workspace.
    """
    with ExitStack() as ending:
        replay = step
        if state[0].is_cuda:
            with _one_at_a_time, torch.cuda.device(state[0].device):
                if (stream := _free_stream()) is not None:
                    graph = torch.cuda.CUDAGraph()
                    _held_streams.add(stream)
                    ending.callback(_release, graph, stream)
                    replay = graph.replay if _captured(step, state, graph, stream) else step
        yield replay


def _free_stream() -> torch.cuda.Stream | None:
    streams = (torch.cuda.Stream() for _ in range(STREAMS))
    return next((stream for stream in streams if stream not in _held_streams), None)


def _release(graph: torch.cuda.CUDAGraph, stream: torch.cuda.Stream) -> None:
    with _one_at_a_time:
        graph.reset()
        _held_streams.remove(stream)


def _captured(step: Step, state: Sequence[Tensor], graph: torch.cuda.CUDAGraph, side: torch.cuda.Stream) -> bool:
    home, saved = torch.cuda.current_stream(), [tensor.clone() for tensor in state]
    side.wait_stream(home)
    try:
        with torch.cuda.stream(side):
            for _ in range(3):
                step()
        with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
            step()
        return True
    except RuntimeError as error:
        _log.warning("CUDA graph capture failed, so steps run one kernel at a time: %s", error)
        return False
    finally:
        torch.cuda.set_stream(home)  # a failed capture can leave the side stream current
        home.wait_stream(side)
        for tensor, before in zip(state, saved, strict=True):
            tensor.copy_(before)
