"""Pictures, through a zip as a user gives them: held-out quality, near-copies, and which are unfamiliar.

python -m benchmarks.pictures --data DIR [--seeds 5] [--stamps FOLDER]
"""

import argparse
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images
from sklearn.metrics import roc_auc_score

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.data.pictures.cells import opened
from bqr_core.data.pictures.copies import first_copies
from bqr_core.data.reading import ReadOptions, load_cells
from bqr_core.data.reading.pictures.archive import zipped
from bqr_core.data.samples import load_sample
from bqr_core.pretrained import download, find
from bqr_core.records import Recipe
from bqr_core.studies.training import Run, train
from bqr_core.work import drain

TRIED = 100  # pictures of each kind
STAMPS = ("animals", "clothes", "food", "hobbies", "household", "plants")
COPYING = ((1.0, 40), (2.0, 75), (0.75, 75), (0.5, 75))  # scale, and JPEG quality


def saved(image: Image.Image, kind: str = "PNG", quality: int = 75) -> bytes:
    image.save(file := io.BytesIO(), kind, quality=quality)
    return file.getvalue()


def cells_of(files: Iterable[bytes]) -> pd.Series:
    return load_cells(zipped((f"{n:05}.png", file) for n, file in enumerate(files))).frame["picture"]


def x_rays(data: Path) -> Dataset:
    arrays = np.load(data / "text_and_images" / "pneumonia_28px.npz")
    files = (
        (f"{part}/{('normal', 'pneumonia')[label]}/{n}.png", saved(Image.fromarray(pixels)))
        for part in ("train", "val", "test")
        for n, (pixels, (label,)) in enumerate(zip(arrays[f"{part}_images"], arrays[f"{part}_labels"], strict=True))
    )
    source = Source.read("x-rays.zip", zipped(files), ReadOptions())
    return build_dataset(source, Choice(target="label", positives=("pneumonia",)))


def stamps(folder: Path) -> Dataset:
    """Tux Paint's photographs, cut out: is it an animal or a thing?"""
    paths = (path for kind in STAMPS for path in sorted((folder / kind).rglob("*.png")))
    files = (
        (f"{'animal' if 'animals' in path.parts else 'thing'}/{n}.png", path.read_bytes())
        for n, path in enumerate(paths)
        if "cartoon" not in str(path) and "mirror" not in path.name
    )
    source = Source.read("stamps.zip", zipped(files), ReadOptions())
    return build_dataset(source, Choice(target="label", positives=("animal",)))


def strangers(run: Run) -> dict[str, list[Image.Image]]:
    """Pictures that a model should not answer for."""
    own, random = [opened(cell) for cell in run.held_out.column("picture")[:TRIED]], np.random.default_rng(0)
    photographs, digits = [Image.fromarray(one) for one in load_sample_images().images], load_digits()
    corners = random.integers(200, size=(TRIED, 2))
    others = digits.images[~np.isin(digits.target, (3, 8))][:TRIED]
    return {
        "upside down": [image.rotate(180) for image in own],
        "parts of photographs": [photographs[x % 2].crop((x, y, x + 200, y + 200)) for x, y in corners],
        "other digits": [Image.fromarray(np.uint8(255 - ink * 255 / 16)) for ink in others],
        "noise": [Image.fromarray(one) for one in random.integers(256, size=(TRIED, 28, 28), dtype=np.uint8)],
        "one shade": [Image.new("L", (28, 28), shade) for shade in range(0, 256, 15)],
    }


def unfamiliar_shares(run: Run) -> dict[str, float]:
    cells = {kind: cells_of(map(saved, images)) for kind, images in strangers(run).items()}
    code = run.model.encoder["picture"]
    return {
        kind: code.unfamiliar(own).mean()
        for kind, own in ({"held out": run.held_out.column("picture")} | cells).items()
    }


def copies_found(cells: pd.Series, scale: float, quality: int) -> float:
    """Copies of some pictures join all of them."""
    originals = [opened(cell) for cell in cells[:TRIED]]
    sizes = ((round(scale * image.width), round(scale * image.height)) for image in originals)
    copies = cells_of(saved(image.resize(next(sizes)), "JPEG", quality) for image in originals)
    first = first_copies(pd.concat([cells, copies]))
    return float((first[len(cells) :] == first[:TRIED]).mean())


def print_runs(runs: dict[str, Sequence[Run]]) -> None:
    print_heading("", *runs)
    aucs = ([roc_auc_score(run.held_out.labels, run.held_out.scores.log_odds) for run in own] for own in runs.values())
    print_row("Held-out AUC: mean (lowest)", *(f"{np.mean(own):.3f} ({min(own):.3f})" for own in aucs))
    shares = pd.DataFrame({name: pd.DataFrame(map(unfamiliar_shares, own)).mean() for name, own in runs.items()})
    for kind, row in shares.iterrows():
        print_row(f"Unfamiliar: {kind}", *map("{:.1%}".format, row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds text_and_images/")
    parser.add_argument("--seeds", type=int, default=5, help="each is another split")
    parser.add_argument("--stamps", type=Path, help="Tux Paint's stamps, as photographs; this downloads the encoder")
    args = parser.parse_args()
    use_one_thread()
    datasets = {"X-rays": x_rays(args.data), "3 or 8": load_sample("digits")}
    trials = {name: (dataset, "pixels") for name, dataset in datasets.items()}
    if args.stamps:
        drain(download(find("pictures", "pretrained")))
        photographs = stamps(args.stamps)
        trials |= {f"{len(photographs)} stamps, {way}": (photographs, way) for way in ("pixels", "pretrained")}
    print_runs({
        name: [drain(train(dataset, Recipe(seed=seed, pictures=way), watch=False)) for seed in range(args.seeds)]
        for name, (dataset, way) in trials.items()
    })  # fmt: skip
    cells = datasets["X-rays"].features["picture"].drop_duplicates()
    print_heading("X-rays taken for copies", "share")
    print_row("The distinct ones", f"{(first_copies(cells) != np.arange(len(cells))).mean():.1%}")
    for scale, quality in COPYING:
        print_row(
            f"Copies at {scale:g} times the size, JPEG quality {quality}", f"{copies_found(cells, scale, quality):.1%}"
        )


if __name__ == "__main__":
    main()
