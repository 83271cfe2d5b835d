"""The `colorless` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import helpers
from helpers.library.errors import InputError
from helpers.library.store import paths


def _run(args: argparse.Namespace) -> int:
    from helpers.machinery.running import chapters, settings

    given = settings.parse_assignments(args.parameter)
    given |= {name: value for name in ("profile", "out") if (value := getattr(args, name))}
    chapters.plan(args.chapters)
    settings.resolve(given)

    from helpers.machinery.running import runner

    runner.run(args.chapters, given, book=not args.no_book, force=args.force)
    return 0


def _report(args: argparse.Namespace) -> int:
    from helpers.machinery.running import settings

    options = {
        "report_models": args.models,
        "report_against": args.against and ",".join(args.against),
        "report_language": args.language,
        "report_pairs": args.pairs and ["blimp", *args.pairs],
        "report_items": 0 if args.full else None,
        "out": args.out,
    }
    given = settings.parse_assignments(args.parameter)
    given |= {name: value for name, value in options.items() if value is not None}
    settings.resolve(given)

    from helpers.machinery.running import report

    report.run(given)
    return 0


def _sweep(args: argparse.Namespace) -> int:
    from helpers.machinery.running import settings, sweep

    out = args.out or Path("runs") / args.file.stem
    given = settings.parse_assignments(args.parameter)
    return 1 if sweep.run(args.file, out, given, scheduler=args.scheduler) else 0


def _compare(args: argparse.Namespace) -> int:
    from helpers.machinery.running import comparison

    print(comparison.report(args.first, args.second))
    return 0


def _lab(args: argparse.Namespace) -> int:
    from helpers.machinery.running import lab

    return lab.open_lab(args.folder, launch=not args.no_launch)


def _cache(args: argparse.Namespace) -> int:
    from helpers.library.store import cache

    if args.clear:
        cache.clear()
    sizes = cache.sizes()
    print(paths.cache_root())
    for stage, size in sorted(sizes.items()):
        print(f"  {stage:<16}{size / 1e6:>10,.1f} MB")
    print(f"{sum(sizes.values()) / 1e9:.2f} GB of at most {cache.cap() / 1e9:g} GB")
    return 0


def _parameters(_: argparse.Namespace) -> int:
    from helpers.machinery.running.settings import FIELDS

    for name, field in FIELDS.items():
        print(f"{name} = {field.default!r}\n    {field.description}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "colorless", description="Run the book Colorless Green Probes."
    )
    parser.add_argument("--version", action="version", version=helpers.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="execute chapters and build the HTML book")
    run.add_argument(
        "chapters", nargs="*", metavar="CHAPTER", help="a number, word or notebook; default: all"
    )
    run.add_argument("--profile", help="sample, quick (the default) or paper")
    run.add_argument("--out", metavar="DIR", help="default: runs/PROFILE")
    run.add_argument("--no-book", action="store_true", help="skip the HTML")
    run.add_argument("--force", action="store_true", help="run unchanged chapters too")
    run.set_defaults(act=_run)

    report = commands.add_parser("report", help="say how good a model's grammar is, on one page")
    report.add_argument(
        "models", nargs="+", metavar="MODEL", help="a name, name@revision or a folder"
    )
    report.add_argument("--against", action="append", metavar="A,B", help="models to compare with")
    report.add_argument("--language", metavar="CODE", help="or a treebank; default: en")
    report.add_argument("--pairs", action="append", metavar="FILE", help="your own minimal pairs")
    report.add_argument("--full", action="store_true", help="score every item")
    report.add_argument("--out", metavar="DIR", help="default: runs/report-MODEL")
    report.set_defaults(act=_report)

    sweep = commands.add_parser("sweep", help="run a grid of experiments, here or on Dask")
    sweep.add_argument("file", type=Path, metavar="FILE", help="a sweep file, or `published`")
    sweep.add_argument("--out", type=Path, metavar="DIR", help="default: runs/FILE")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")
    sweep.set_defaults(act=_sweep)
    for command in (run, report, sweep):
        command.add_argument(
            "-p",
            "--parameter",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="may be repeated; see `colorless parameters`",
        )

    compare = commands.add_parser("compare", help="show two runs side by side")
    compare.add_argument("first", type=Path, metavar="A", help="a run's folder, or `published`")
    compare.add_argument("second", type=Path, metavar="B")
    compare.set_defaults(act=_compare)

    lab = commands.add_parser("lab", help="copy the notebooks to a folder and open JupyterLab")
    lab.add_argument("folder", nargs="?", type=Path, default=paths.LAB)
    lab.add_argument("--no-launch", action="store_true", help="only copy")
    lab.set_defaults(act=_lab)

    cache = commands.add_parser("cache", help="show the cache's size, or clear it")
    cache.add_argument("--clear", action="store_true", help="downloaded corpora and models stay")
    cache.set_defaults(act=_cache)

    commands.add_parser("parameters", help="list the parameters").set_defaults(act=_parameters)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    # Idle threads that spin for long make two runs on the same cores ten times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    warnings.formatwarning = lambda message, *_, **__: f"colorless: {message}\n"
    args = _parser().parse_args(arguments)
    try:
        return int(args.act(args))
    except InputError as error:
        print(f"colorless: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(
            f"colorless: {error}. Finished work is kept; mend this and run again.", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        print("colorless: stopped. The same command resumes from finished work.", file=sys.stderr)
        return 130
