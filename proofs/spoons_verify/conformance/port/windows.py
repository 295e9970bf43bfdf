"""A port's process on Windows, inside a job object that ends with the kit, however that ends."""

import ctypes
import subprocess
import sys
from collections.abc import Callable, Sequence
from ctypes import wintypes
from functools import partial

from spoons_verify.conformance.port.batch import windows_command

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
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


def spawn(command: Sequence[str]) -> tuple[subprocess.Popen[bytes], Callable[[], None]]:
    words, job, pipe = windows_command(command), _new_job(), subprocess.PIPE
    # Suspended, it cannot start a child before it is in the job. Ctrl-C is for the kit alone.
    flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
    process = None
    try:
        process = subprocess.Popen(
            words, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=flags
        )
        handle = wintypes.HANDLE(int(process._handle))  # type: ignore[attr-defined]
        _checked(_kernel.AssignProcessToJobObject(job, handle))
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)
    except BaseException:
        if process:
            process.kill()
        _end(job)
        raise
    return process, partial(_end, job)


def _new_job() -> wintypes.HANDLE:
    job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
    pointer, size = ctypes.byref(limits), ctypes.sizeof(limits)
    _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, pointer, size))
    return job


def _end(job: wintypes.HANDLE) -> None:
    _kernel.TerminateJobObject(job, 1)
    _kernel.CloseHandle(job)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
