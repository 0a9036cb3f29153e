"""Asking after another process, on any system."""

import subprocess
import sys
from pathlib import Path

KILLED = 1 if sys.platform == "win32" else -9  # the status of a process after its kill()
_SYNCHRONIZE = 0x100000


def ended(pid):
    if sys.platform == "win32":
        import _winapi

        try:
            process = _winapi.OpenProcess(_SYNCHRONIZE, False, int(pid))
        except OSError:
            return True
        try:
            return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_OBJECT_0
        finally:
            _winapi.CloseHandle(process)
    if sys.platform != "linux":
        return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout.strip()[:1] in b"Z"
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True
