"""`make bench`: update data/results/benchmarks.csv and scaling.csv. Run it on an idle machine."""

import argparse
import os
from pathlib import Path

import pandas as pd

from helpers.bench import scale
from helpers.bench.stages import STAGES
from helpers.errors import require_known
from helpers.store import atomic, paths

COLUMNS = ["stage", "baseline_seconds", "seconds", "ratio", "baseline_quality", "quality", "note"]


def main() -> None:
    parser = argparse.ArgumentParser("python -m helpers.bench", description=__doc__)
    parser.add_argument(
        "stages", nargs="*", default=[*STAGES, "scale"], help=f"{', '.join(STAGES)} or scale"
    )
    parser.add_argument(
        "--text", type=Path, help="a folder of tokenised text, to scale the counts with"
    )
    args = parser.parse_args()
    mirrored = Path(os.environ.get("COLORLESS_MIRROR", "")) / "amalgum"
    path = paths.PUBLISHED / "benchmarks.csv"
    for name in [require_known(name, [*STAGES, "scale"], "stage") for name in args.stages]:
        if name == "scale":
            table = scale.measure(args.text or (mirrored if mirrored.is_dir() else None))
            atomic.write(paths.PUBLISHED / "scaling.csv", table.round(2).to_csv(index=False))
        else:
            timing = STAGES[name]()
            row = timing._asdict() | {
                "stage": name,
                "ratio": timing.baseline_seconds / timing.seconds,
            }
            table = pd.DataFrame([row])[COLUMNS].round(dict.fromkeys(COLUMNS[1:4], 2)).round(6)
            kept = [pd.read_csv(path).query("stage != @name")] if path.exists() else []
            atomic.write(path, pd.concat([*kept, table]).to_csv(index=False))
        print(table.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
