"""A port's process on Windows, inside a job object that ends with the kit, however that ends."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import wintypes
from subprocess import PIPE, Popen

from spoons_verify.conformance.port.batch import windows_command

assert sys.platform == "win32"

_CREATE_SUSPENDED, _CREATE_NEW_PROCESS_GROUP = 0x4, 0x200
_EXTENDED_LIMIT_INFORMATION, _KILL_ON_JOB_CLOSE = 9, 0x2000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits", ctypes.c_size_t * 4),
    )


def spawn(command: Sequence[str]) -> tuple[Popen[bytes], Callable[[], None]]:
    """The process, and a function that ends its job."""
    words, limits = windows_command(command), _Limits(flags=_KILL_ON_JOB_CLOSE)
    pointer, size = ctypes.byref(limits), ctypes.sizeof(limits)
    job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
    # Suspended, it cannot start a child before it is in the job. Ctrl-C is for the kit alone.
    flags = _CREATE_SUSPENDED | _CREATE_NEW_PROCESS_GROUP
    with ExitStack() as undo:
        undo.callback(_end, job)
        _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, pointer, size))
        child = Popen(words, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, creationflags=flags)
        undo.callback(child.kill)
        handle = wintypes.HANDLE(int(child._handle))  # type: ignore[attr-defined]
        _checked(_kernel.AssignProcessToJobObject(job, handle))
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        return child, undo.pop_all().close


def _end(job: wintypes.HANDLE) -> None:
    _kernel.TerminateJobObject(job, 1)
    _kernel.CloseHandle(job)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
