"""What the arguments of ``bqr fit`` describe."""

from bqr_core.cli import build_parser
from bqr_core.cli.analysis_flags import analysis_of
from bqr_core.cli.fitting import dataset_of
from bqr_core.data.stacking import read_files


def analysis_from(arguments):
    return analysis_of(build_parser().parse_args(arguments))


def dataset_from(arguments):
    args = build_parser().parse_args(arguments)
    return dataset_of(analysis_of(args).choice, read_files(args.files))
