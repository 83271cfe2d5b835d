"""`make bench`: update the timings in data/results/. Run it on an idle machine."""

import argparse
import os
import sys
from pathlib import Path

import pandas as pd

from helpers.bench import gpu, scale
from helpers.bench.stages import SETTINGS, STAGES
from helpers.errors import InputError, require_known
from helpers.store import atomic, paths

COLUMNS = ["stage", "baseline_seconds", "seconds", "ratio", "baseline_quality", "quality", "note"]


def _stage(name: str) -> pd.DataFrame:
    timing = STAGES[name]()
    row = timing._asdict() | {"stage": name, "ratio": timing.baseline_seconds / timing.seconds}
    return pd.DataFrame([row])[COLUMNS].round(dict.fromkeys(COLUMNS[1:4], 2)).round(6)


def _record(name: str, table: pd.DataFrame, key: str) -> None:
    """Replace the rows of a file that the table has measured again."""
    path, parts = paths.PUBLISHED / f"{name}.csv", [table]
    if path.exists():
        earlier = pd.read_csv(path)
        parts.insert(0, earlier[~earlier[key].isin(table[key])])
    atomic.write(path, pd.concat(parts).to_csv(index=False))
    print(table.to_string(index=False), flush=True)


def main() -> None:
    usual = [*STAGES, "scale"]
    parser = argparse.ArgumentParser("python -m helpers.bench", description=__doc__)
    parser.add_argument(
        "stages", nargs="*", default=usual, help=f"{', '.join(usual)} or, only if named, gpu"
    )
    parser.add_argument(
        "--text", type=Path, help="a folder of tokenised text, to scale the counts with"
    )
    parser.add_argument(
        "--model", default=SETTINGS.prompt_models[0], help="the masked model for the gpu stage"
    )
    args = parser.parse_args()
    mirrored = Path(os.environ.get("COLORLESS_MIRROR", "")) / "amalgum"
    for name in [require_known(name, [*usual, "gpu"], "stage") for name in args.stages]:
        if name == "scale":
            table = scale.measure(args.text or (mirrored if mirrored.is_dir() else None))
            _record("scaling", table.round(2), "stage")
        elif name == "gpu":
            _record("gpu", gpu.measure(args.model), "model")
        else:
            _record("benchmarks", _stage(name), "stage")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
