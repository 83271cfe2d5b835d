"""The kernels that run chapters. Where it is safe, each is a copy of one process with its imports
done, which saves every chapter the time that torch, transformers and spaCy take to load."""

import multiprocessing
import os
import sys
import tempfile
import threading
from multiprocessing import forkserver
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

_CARDS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL
_LONGEST_TMPDIR = 75  # bytes: a socket's path has at most 107, and multiprocessing adds 32


class OwnKernel(AsyncKernelManager):
    """Runs this interpreter, whatever kernels the user has registered as python3."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"kernel_spec_manager": KernelSpecManager(kernel_dirs=[])})


def _serve(arguments: list[str], environment: dict[str, str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    def leave_with_the_command() -> None:
        if command := multiprocessing.parent_process():
            command.join()
            os._exit(1)

    os.setsid()  # Ctrl-C is for the command, which then stops the kernel
    os.environ.clear()
    os.environ.update(environment)
    threading.Thread(target=leave_with_the_command, daemon=True).start()
    IPKernelApp.launch_instance(arguments)


class _Copy:
    """A forked kernel, with as much of `subprocess.Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        context = multiprocessing.get_context("forkserver")
        self.process = context.Process(target=_serve, args=(arguments, environment))
        self.process.start()
        self.kill, self.terminate = self.process.kill, self.process.terminate

    def poll(self) -> int | None:
        return self.process.exitcode

    def wait(self) -> int | None:
        self.process.join()
        return self.poll()

    def send_signal(self, number: int) -> None:
        if self.process.pid and self.poll() is None:
            os.kill(self.process.pid, number)


class _Copier(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        self.process = _Copy(cmd[cmd.index("-f") :], options["env"])  # type: ignore[assignment]
        return self.connection_info


class WarmKernel(OwnKernel):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.provisioner = _Copier(kernel_spec=self.kernel_spec, parent=self)


def warm_up() -> type[OwnKernel]:
    """Begin the imports in the background, and return the kind of kernel to use.

    A copy cannot use a card that its parent has looked at, and only Linux copies such a process
    safely. Copies are asked for through a socket in TMPDIR. Elsewhere each kernel starts afresh.
    """
    cramped = len(tempfile.gettempdirb()) > _LONGEST_TMPDIR
    if sys.platform != "linux" or cramped or any(Path(card).exists() for card in _CARDS):
        return OwnKernel
    forkserver.set_forkserver_preload(["helpers.machinery.running.preloaded"])
    forkserver.ensure_running()
    return WarmKernel
