import signal
import socket
import subprocess
import sys
import time

import pandas as pd
import pytest
import yaml
from support import COMMAND

import helpers
from helpers.library.store import cache, memo, paths
from helpers.machinery.running import sweep
from helpers.machinery.running.chapters import CHAPTERS
from helpers.machinery.running.notebook import Run
from helpers.machinery.running.settings import resolve

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def file(tiny, tmp_path_factory):
    grids = [
        {
            "model": tiny().name,
            "treebank": str(paths.SAMPLE / "showcase-en.conllu"),
            "layers": [1, 2, 99],
        },
        {
            "prompt_models": [tiny().name],
            "methods": ["in_place", "pet_lean"],
            "verbalizers": ["terms"],
            "seeds": [0, 1, 2],
        },
    ]
    (path := tmp_path_factory.mktemp("sweep") / "grid.yaml").write_text(
        yaml.dump({"profile": "sample", "grids": grids})
    )
    return path


def tables(out):
    return [
        pd.read_csv(out / "results" / f"{name}.csv").drop(columns="seconds", errors="ignore")
        for name in ("probes", "prompting", "failures")
    ]


def assert_same(one, other):
    for a, b in zip(tables(one), tables(other), strict=True):
        pd.testing.assert_frame_equal(a, b)


def wait_for_cells(out, count, process):
    deadline = time.monotonic() + 240
    while len(list(out.glob("results/cells/answers-1/*.gz"))) < count:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def local(file):
    failures = sweep.run(file, out := file.parent / "local", {})
    assert len(failures) == 1 and "Layer 99" in failures[0]
    return out


def test_a_failed_cell_does_not_stop_the_others(local):
    probes, prompting, failures = tables(local)
    assert (set(probes.layer), len(prompting), len(failures)) == ({1, 2}, 12, 1)


def test_chapters_read_a_sweeps_cells(local, tiny, empty_cache, tmp_path):
    given = {
        "profile": "sample",
        "prompt_models": tiny().name,
        "methods": "pet_lean",
        "verbalizers": "terms",
    }
    given |= {
        "sweeps": str(local),
        "compute_missing": False,
        "seeds": [2, 3],
        "out": tmp_path / "run",
    }

    def evaluate(job):
        task = helpers.load_task(job.source, **job.items)
        return helpers.evaluate(task, job.method, model=job.model, **job.options)

    run = Run(CHAPTERS["08_prompting"], resolve(given))
    with memo.using(run.store):
        found = [len(run.each(evaluate, [job])) > 0 for job in run.jobs()]
    assert found == [True, False] * 2


def test_a_killed_sweep_resumes_with_only_the_rest(file, local, tmp_path, empty_cache, capsys):
    out = tmp_path / "out"
    with subprocess.Popen(
        [*COMMAND, "sweep", file, "--out", out], stdout=subprocess.DEVNULL
    ) as process:
        wait_for_cells(out, 4, process)
        process.send_signal(signal.SIGKILL)
    kept = {path: path.stat().st_mtime_ns for path in out.glob("results/cells/*/*.gz")}
    cache.clear()
    sweep.run(file, out, {})
    assert 6 <= int(capsys.readouterr().out.split()[0]) < 14
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert_same(local, out)


def test_dask_equals_local_even_if_a_worker_dies(file, local, tmp_path, empty_cache):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    address, out = f"tcp://127.0.0.1:{port}", tmp_path / "out"
    dask = [sys.executable, "-m", "dask"]
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [
        *dask,
        "worker",
        address,
        "--nthreads",
        "1",
        "--no-nanny",
        "--memory-limit",
        "0",
        *loopback,
    ]
    commands = [[*dask, "scheduler", "--port", port, *loopback], worker, worker]
    commands.append([*COMMAND, "sweep", file, "--out", out, "--scheduler", address])
    processes = [
        subprocess.Popen(c, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=tmp_path)
        for c in commands
    ]
    try:
        wait_for_cells(out, 1, processes[-1])
        processes[1].kill()
        assert processes[-1].wait(300) == 1  # layer 99
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert_same(local, out)
