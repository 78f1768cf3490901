"""Which folder in a picture's path names its class?"""

import re
from collections.abc import Sequence

_TRAINING = re.compile(r"(?i)(.*[\W_])?train(ing)?([\W_]*(set|data|images|\d+))?")
_TESTING = re.compile(r"(?i)(.*[\W_])?(test(ing)?|val(id|idation)?|dev|eval|pred)([\W_]*(set|data|images|\d+))?")


def parts_and_classes(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """For each path, its folder such as train or test, and its class; or "".

    The class is the first folder in which the paths differ, below train or test if there are such.
    """
    parents = [name.rpartition("/")[0] for name in names]
    paths = {parent: parent.split("/") if parent else [] for parent in parents}
    parts = dict.fromkeys(paths, "")
    if _is_divided(list(paths.values())):
        for parent, path in paths.items():
            if places := [place for place, folder in enumerate(path) if _is_part(folder)]:
                # A class may be called "train" too, and an unpacked train.zip may lie in a folder of its own name.
                last = places[-1] if places[-1] < len(path) - 1 else places[0]
                parts[parent], paths[parent] = path[last], path[last + 1 :]
    depth = max(map(len, paths.values()))
    level = next((n for n in range(depth) if len({path[n] for path in paths.values() if len(path) > n}) > 1), depth)
    classes = {parent: "".join(path[level : level + 1]) for parent, path in paths.items()}
    return [parts[parent] for parent in parents], [classes[parent] for parent in parents]


def _is_part(folder: str) -> bool:
    return bool(_TRAINING.fullmatch(folder) or _TESTING.fullmatch(folder))


def _is_divided(paths: list[list[str]]) -> bool:
    """Alone, "train" may be the class beside "bus", and "valid" the one beside "invalid"."""
    folders = {folder for path in paths for folder in path}
    return any(map(_TRAINING.fullmatch, folders)) and any(map(_TESTING.fullmatch, folders))
