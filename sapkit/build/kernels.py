"""Start a build's kernels, and make sure that none outlives it."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_core.utils import run_sync

_MAX_SOCKET_PATH = 90


class _ThisInterpreter(KernelSpecManager):
    """The user's `python3` kernel may be another interpreter, without sapkit."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        program = "from sapkit.build.kernel import main; main()"
        return KernelSpec(argv=[sys.executable, "-c", program, "{connection_file}"], language="python")


class _QuickClient(AsyncKernelClient):
    """Opens only the channels that running a cell needs, and does not sleep once the kernel has answered."""

    def start_channels(self, *_: Any, **__: Any) -> None:
        super().start_channels(stdin=False, hb=False, control=False)

    async def answers(self) -> bool:
        while await self.is_alive():
            self.kernel_info()
            with suppress(Empty):
                await self.get_iopub_msg(timeout=0.05)
                return True
        return False


class _ForksManager(AsyncKernelManager):
    """Each client that it makes is for another of the process's kernels."""

    free: deque[str]

    def client(self, **options: Any) -> Any:
        return super().client(ip=self.free.popleft(), **options)


class Kernels:
    """One process that imports what the chapters need. On Linux it then forks, so more kernels cost no more imports."""

    def __init__(self, most: int, scratch: Path, folder: Path) -> None:
        """`scratch` is for their own files, and `folder` is where they start."""
        socket = str(scratch / "kernel")
        self.folder = folder
        self.manager = _ForksManager(
            kernel_spec_manager=_ThisInterpreter(), client_factory=_QuickClient, connection_file=f"{socket}.json"
        )
        self._addresses = [self.manager.ip]
        if os.name == "posix" and len(os.fsencode(socket)) < _MAX_SOCKET_PATH:
            self._addresses = [f"{socket}{index}" for index in range(most if sys.platform == "linux" else 1)]
            self.manager.transport, self.manager.ip = "ipc", self._addresses[0]
        self.manager.free, self._errors = deque(self._addresses), scratch / "kernel.log"
        self.count = len(self._addresses)

    @contextmanager
    def running(self, prepared: Path) -> Iterator[None]:
        """Start them, for the study that will be saved as `prepared`. This does not wait for them."""
        environment = os.environ | {
            "SAPKIT_PREPARED": str(prepared),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "IPYTHONDIR": str(self._errors.with_name("ipython")),  # no start-up files or settings of the user's
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
        }
        try:
            with self._errors.open("wb") as log:
                run_sync(self.manager.start_kernel)(
                    extra_arguments=self._addresses[1:],
                    cwd=str(self.folder),
                    env=environment,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                )
            yield
        finally:
            self.stop()

    def log(self) -> str:
        """The end of what they wrote to stderr."""
        return self._errors.read_text(errors="replace")[-2000:]

    def stop(self) -> None:
        """Kill them, and whatever they started. A graceful stop takes seconds, and they have nothing to save."""
        if self.manager.has_kernel:
            run_sync(self.manager.shutdown_kernel)(now=True)
