"""Frozen pretrained encoders, which turn a text or a picture into a vector. It imports their libraries on first use.

``offered(kind)`` lists those that the host allows, and ``find(kind, name)`` is the only way from a name to one. Only
``download`` fetches anything, so call it only when the user has asked. All else refuses an encoder that is not here.

Encoding is slow, but a code's ``encode`` and a scorer's ``predict`` are plain calls. So work encodes ahead of them::

    held = yield from encode(pretrained, items, device)     # in turns, with progress
    vectors_of(pretrained, items)                           # a plain call, and now only a look-up

Vectors are found by content. They stay for as long as ``held`` is alive, and the latest stay a while longer.
``vectors_of`` encodes what it does not find, on the CPU. So to skip the first step is slow, but never wrong.

An item is a ``str``, or a picture as (height, width, 3) bytes in an array. Items are read by position, a few at a time,
so the sequence may decode them as it is asked. A code that uses an encoder saves its ``name`` and ``digest_of`` it. Its
``pretrained`` is ``find(kind, name, digest)``, and its ``prepare``, which ``Encoder.prepare`` runs, calls ``encode``.
"""

from bqr_core.pretrained.catalogue import Kind, Pretrained, find, offered
from bqr_core.pretrained.files import digest_of, download, download_aloud, download_size, is_here, require_extra
from bqr_core.pretrained.vectors import encode, vectors_of

__all__ = [
    "Kind",
    "Pretrained",
    "digest_of",
    "download",
    "download_aloud",
    "download_size",
    "encode",
    "find",
    "is_here",
    "offered",
    "require_extra",
    "vectors_of",
]
