"""A JupyterLab of a test's own, on a loopback port and with no settings of the user's."""

import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager

from support import ROOT


def environment(home):
    own = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA")}
    kept = {name: value for name, value in os.environ.items() if name != "COLORLESS_HEADLESS"}
    return kept | own | {"PYTHONPATH": str(ROOT)}


@contextmanager
def serving(command, home, path=""):
    """The address of `path`, while `command` runs JupyterLab in the folder `home`."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port, token = free.getsockname()[1], secrets.token_hex()
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "port_retries": 0, "allow_root": True},
        "IdentityProvider": {"token": token},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "extension_manager": "readonly",
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    (home / "CONFIG").mkdir(exist_ok=True)
    (home / "CONFIG" / "jupyter_lab_config.json").write_text(json.dumps(settings))
    server = subprocess.Popen(command, cwd=home, env=environment(home), stderr=subprocess.DEVNULL)
    try:
        for _ in range(1200):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        assert server.poll() is None, "JupyterLab did not start"
        yield f"http://127.0.0.1:{port}/{path}?token={token}"
    finally:
        server.terminate()
        server.wait()
