"""``bqr fit``: its flags. The work is in ``fitting``, which is slow to import."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from bqr_core.cli.flag_types import number, positive_or, several, share, whole
from bqr_core.cli.reading_flags import add_reading_flags


def add_parser(subparsers: Any) -> None:
    summary = "train on a table, and score the model on held-out rows"
    parser = subparsers.add_parser(
        "fit", help=summary, description=f"{summary.capitalize()}.", usage="%(prog)s FILE... --target COLUMN [options]"
    )
    source = parser.add_mutually_exclusive_group(required=True)
    table_help = "the table, in any format that bqr reads; several with the same columns are stacked"
    source.add_argument("files", nargs="*", default=[], type=Path, metavar="FILE", help=table_help)
    source.add_argument(
        "--sample", metavar="NAME", help="one of the app's samples in place of a file, such as business"
    )
    parser.add_argument("--rows", type=whole(200, 1_000_000), metavar="N", help="a generated sample's rows")
    parser.add_argument("--data-seed", type=whole(0), metavar="N", help="a generated sample's seed")
    like_help = "make the choices that this saved model was made with; other flags override them"
    parser.add_argument("--like", type=Path, metavar="MODEL", help=like_help)
    only_help = "with --like, keep that model and set only its thresholds again, on these later rows"
    parser.add_argument("--thresholds-only", action="store_true", help=only_help)

    add = parser.add_argument_group("what to predict").add_argument
    add("--target", metavar="COLUMN", help="the column that holds the outcome")
    add("--positive", action="append", default=[], metavar="VALUE", help="a value that counts as positive; repeatable")
    add("--threshold", type=number, metavar="T", help="count a numeric target as positive above T")
    add("--drop", action="append", default=[], metavar="COLUMN", help="leave a column out of the model; repeatable")
    add("--split-by", metavar="COLUMN", help="hold out the latest rows by a date, or whole groups by any other column")

    add = parser.add_argument_group("columns with another part to play").add_argument
    add("--current-score", metavar="COLUMN", help="the score or grade now in use, to compare with; never an input")
    add("--protect", action="append", default=[], metavar="COLUMN", help="audit its groups; never an input")
    add("--amount", metavar="COLUMN", help="the amount at stake in each case")
    add("--weight", metavar="COLUMN", help="how many cases each row stands for; never an input")

    add = parser.add_argument_group("when to hand a case to a person (choose one kind of goal)").add_argument
    add("--max-error", type=share, metavar="R", help="cap the error among decided rows, such as 0.05")
    add("--max-missed", type=share, metavar="R", help="cap the share of real positives that are called no")
    add("--max-false-alarms", type=share, metavar="R", help="cap the share of real negatives that are called yes")
    add("--costs", type=number, nargs=3, metavar=("MISS", "FALSE_ALARM", "REVIEW"), help="seek the lowest mean cost")
    shares_help = "add these shares of --amount to the costs of the mistakes"
    add("--cost-shares", type=share, nargs=2, metavar=("MISS", "FALSE_ALARM"), help=shares_help)
    add("--max-missed-amount", type=share, metavar="R", help="cap the missed share of the real positives' --amount")
    add("--in-each-group", action="store_true", help="hold the caps in each group of the --protect columns too")
    add("--capacity", type=share, metavar="R", help="the share of cases that people can review")

    add = parser.add_argument_group("which model").add_argument
    add("--model", choices=("bqr", "logistic", "trees", "mix"), help="the one to use and save; bqr by default")
    text_help = "read free text as words (the default), or with a sentence encoder: pretrained, which downloads 91 MB"
    add("--text", metavar="HOW", help=f"{text_help} once, or the name of another")
    pictures_help = "read pictures as pixels (the default), or photographs with an encoder: pretrained, which downloads"
    add("--pictures", metavar="HOW", help=f"{pictures_help} 88 MB once, or the name of another")
    add("--compare", action="store_true", help="fit all four, and set them beside each other and any current score")

    add = parser.add_argument_group("what to write").add_argument
    add("--out", type=Path, metavar="MODEL", help="save the model and its policy, for bqr predict or the app")
    add("--refit", action="store_true", help="save a model trained on the held-out rows too, and so no longer tested")
    add("--report", type=Path, metavar="HTML", help="write a report that opens offline")
    add("--json", action="store_true", help="print one JSON object and nothing else")

    add_reading_flags(parser)

    add = parser.add_argument_group("how to train").add_argument
    add("--alpha", type=positive_or("auto"), metavar="A", help="tolerance of wrong labels: 1 (none), more, or auto")
    add("--seed", type=whole(0), metavar="N", help="decides the split and the starting weights; 0 by default")
    add("--device", metavar="D", help="auto, cpu, cuda or mps")
    add("--levels", type=several(number), metavar="T,T,...", help="the quantile levels; deciles by default")
    add("--layers", dest="hidden_layer_sizes", type=several(whole(1, 4096)), metavar="N,N,...", help="layer widths")
    add("--members", dest="n_members", type=whole(1, 100), metavar="N", help="how many networks to average")
    add("--epochs", dest="max_epochs", type=whole(1), metavar="N", help="the most passes over the rows")
    add("--rate", dest="learning_rate", type=positive_or("auto", "lalr"), metavar="R", help="a number, auto or lalr")
    add("--crossing", dest="crossing_weight", type=number, metavar="W", help="the penalty on quantiles that cross")


def run(args: Namespace) -> None:
    from bqr_core.cli.fitting import fit_and_print

    fit_and_print(args)
