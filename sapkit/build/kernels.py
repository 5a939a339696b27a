"""Start a build's kernels, and make sure that none outlives it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty

from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_core.utils import run_sync

from sapkit.build.errors import BuildError

_MAX_SOCKET_PATH = 90


class _ThisInterpreter(KernelSpecManager):
    """The user's `python3` kernel may be another interpreter, without sapkit."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        program = "from sapkit.build.kernel import main; main()"
        return KernelSpec(argv=[sys.executable, "-c", program, "{connection_file}"], language="python")


class Kernels:
    """One process that imports what the chapters need. On Linux it then forks, so more kernels cost no more imports."""

    def __init__(self, most: int, scratch: Path) -> None:
        socket = str(scratch / "kernel")
        self._log = scratch / "kernel.log"
        self._manager = AsyncKernelManager(kernel_spec_manager=_ThisInterpreter(), connection_file=f"{socket}.json")
        self.addresses = [self._manager.ip]
        if os.name == "posix" and len(os.fsencode(socket)) < _MAX_SOCKET_PATH:
            self.addresses = [f"{socket}{index}" for index in range(most if sys.platform == "linux" else 1)]
            self._manager.transport, self._manager.ip = "ipc", self.addresses[0]

    @contextmanager
    def running(self, folder: Path, prepared: Path) -> Iterator[None]:
        """Start them in `folder`, for the study that will be saved as `prepared`. This does not wait for them."""
        environment = os.environ | {
            "SAPKIT_PREPARED": str(prepared),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "IPYTHONDIR": str(self._log.parent / "ipython"),  # no start-up files or settings of the user's
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
        }
        try:
            with self._log.open("wb") as log:
                run_sync(self._manager.start_kernel)(
                    extra_arguments=self.addresses[1:],
                    cwd=str(folder),
                    env=environment,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                )
            yield
        finally:
            self.stop()

    def client(self, address: str) -> AsyncKernelClient:
        return self._manager.client(ip=address)

    async def connect(self, client: AsyncKernelClient) -> None:
        """Wait until the kernel's output reaches the client. `wait_for_ready` would sleep for longer than that."""
        client.start_channels(stdin=False, hb=False, control=False)
        client.allow_stdin = False
        while await client.is_alive():
            client.kernel_info()
            with suppress(Empty):
                await client.get_iopub_msg(timeout=0.05)
                return
        raise BuildError(f"the chapters' kernel did not start. {self._log.read_text(errors='replace')[-2000:]}")

    def stop(self) -> None:
        """Kill them, and whatever they started. A graceful stop takes seconds, and they have nothing to save."""
        if self._manager.has_kernel:
            run_sync(self._manager.shutdown_kernel)(now=True)
