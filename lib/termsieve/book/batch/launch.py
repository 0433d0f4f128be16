"""Start kernels in the running interpreter, whatever the user's "python3" kernel is.

On Linux they are forked from one process that has the libraries loaded. Other systems cannot
fork safely, and start each kernel anew.
"""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing import forkserver
from typing import Any

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.provisioning import LocalProvisioner

_FORKS = sys.platform == "linux"
_COMMAND = [sys.executable, "-m", "ipykernel_launcher"]


def prepare() -> None:
    """Begin to load the libraries, while the caller goes on."""
    if _FORKS:
        forkserver.set_forkserver_preload([f"{__package__}.warm_start", __name__])
        forkserver.ensure_running()


class OwnKernelManager(AsyncKernelManager):
    """Manages a kernel of the running interpreter."""

    def __init__(self, **settings: Any) -> None:
        # With cached ports, two kernels that start at once never pick the same.
        super().__init__(cache_ports=True, **settings)
        if _FORKS:
            self.provisioner = _Forker(kernel_spec=self.kernel_spec, parent=self)

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=[*_COMMAND, "-f", "{connection_file}"], language="python")


class _Forker(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> Any:
        self.process = _ForkedProcess(cmd[len(_COMMAND) :], kwargs["env"])  # type: ignore
        self.pid = self.pgid = self.process.pid  # type: ignore
        return self.connection_info

    async def send_signal(self, signum: int) -> None:
        # The interrupt before each shutdown has no cell to stop, and makes a worker that is
        # still starting print a traceback.
        if signum != signal.SIGINT:
            await super().send_signal(signum)


class _ForkedProcess:
    """As much of `subprocess.Popen` as a provisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        context = multiprocessing.get_context("forkserver")
        self._process = context.Process(target=_serve, args=(arguments, environment))
        self._process.start()
        self.pid = self._process.pid
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self) -> int | None:
        self._process.join()
        return self.poll()

    def send_signal(self, number: int) -> None:
        if self.pid and self.poll() is None:
            os.kill(self.pid, number)


def _serve(arguments: list[str], environment: dict[str, str]) -> None:
    import matplotlib
    from ipykernel.ipkernel import IPythonKernel
    from ipykernel.kernelapp import IPKernelApp

    class Kernel(IPythonKernel):
        def _process_children(self) -> list[Any]:
            # It would wait seconds for joblib's resource tracker, which ends only after the kernel.
            return []

    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(environment)
    # A kernel asks for this backend through a variable, which matplotlib has read already.
    matplotlib.rcParams["backend"] = "module://matplotlib_inline.backend_inline"
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    IPKernelApp.launch_instance(arguments, kernel_class=Kernel, parent_handle=os.getppid())
    # A forked process skips what Python does on exit: ending the workers and freeing their locks.
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)  # whatever else the notebook left running


def _end_with_the_command() -> None:
    """However the command ends, it leaves no kernel or worker behind."""
    if command := multiprocessing.parent_process():
        command.join()
        os.killpg(0, signal.SIGTERM)
