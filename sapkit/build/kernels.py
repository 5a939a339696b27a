"""Start a build's kernels, and make sure that none outlives it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_core.utils import run_sync

_MAX_SOCKET_PATH = 90
_ARGUMENTS = ("-f", "{connection_file}", "--HistoryManager.enabled=False")


class _ThisInterpreter(KernelSpecManager):
    """The user's `python3` kernel may be another interpreter, without sapkit."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        argv = [sys.executable, "-c", "from sapkit.build.kernel import main; main()", *_ARGUMENTS]
        return KernelSpec(argv=argv, language="python")


@contextmanager
def started_kernels(count: int, scratch: Path, folder: Path, prepared: Path) -> Iterator[list[AsyncKernelManager]]:
    """Kernels that are still importing, and will run in `folder` on the study that is saved as `prepared`."""
    environment = os.environ | {
        "SAPKIT_PREPARED": str(prepared),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONHASHSEED": "0",
        "IPYTHONDIR": str(scratch / "ipython"),  # no start-up files or settings of the user's
        "OPENBLAS_NUM_THREADS": "1",
    }
    with ExitStack() as stack:
        managers = []
        for index in range(count):
            socket = str(scratch / f"kernel{index}")
            local = os.name == "posix" and len(os.fsencode(socket)) < _MAX_SOCKET_PATH
            transport: dict[str, Any] = {"transport": "ipc", "ip": socket} if local else {}
            manager = AsyncKernelManager(
                kernel_spec_manager=_ThisInterpreter(), connection_file=f"{socket}.json", **transport
            )
            stack.callback(stop, manager)
            run_sync(manager.start_kernel)(
                cwd=str(folder), env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            managers.append(manager)
        yield managers


def stop(manager: AsyncKernelManager) -> None:
    """Kill a kernel and whatever it started. A graceful stop takes seconds, and it has nothing to save."""
    if manager.has_kernel:
        run_sync(manager.shutdown_kernel)(now=True)
