"""Loads llama.cpp, and holds the settings that the embedded language model and the sentence model share."""

import os
import platform
import sys
import sysconfig
from pathlib import Path
from typing import Any

from ss.lang.diagnostics import Fatal, reinstall_hint

_WHEELS = {("Linux", "x86_64"), ("Linux", "aarch64"), ("Windows", "AMD64")}  # and macOS 13 or later
_VISUAL_CPP = "Install Microsoft's Visual C++ Redistributable from https://aka.ms/vs/17/release/vc_redist.x64.exe"


def import_llama() -> Any:
    """The xllamacpp module. Raises ImportError or OSError."""
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # threads that spin longer crawl on a busy computer
    import xllamacpp  # type: ignore[import-untyped]

    return xllamacpp


def check_engine(user: str, instead: str) -> None:
    """Raise the fix for this platform unless llama.cpp loads. `user` needs it, and `instead` works without it."""
    try:
        import_llama()
    except (ImportError, OSError) as error:
        if unsupported := _platform_without_wheel():
            raise Fatal(f"{user} cannot run on {unsupported}: its engine is not made for it.", instead) from None
        if isinstance(error, ModuleNotFoundError):
            fault, fix = "is not installed", reinstall_hint()
        else:
            fault = f"does not load here: {str(error).rstrip('.')}"
            fix = _VISUAL_CPP if platform.system() == "Windows" else reinstall_hint()
        raise Fatal(f"{user} needs its engine, xllamacpp, which {fault}.", f"{fix}\n{instead}") from None


def _platform_without_wheel() -> str:
    """This platform's name, if xllamacpp has no wheel for it. The markers in pyproject.toml must agree."""
    system, machine = platform.system(), platform.machine()
    if system == "Darwin":
        return "macOS 12 or older" if int(platform.release().partition(".")[0]) < 22 else ""
    if system == "Windows" and machine == "ARM64":
        return "Windows on ARM"
    if sys.maxsize < 2**32:
        return "32-bit Python"
    if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or ""):
        return "Alpine or another Linux with musl"
    return "" if (system, machine) in _WHEELS else f"{system} on {machine}"


def server_params(path: Path, key: str) -> Any:
    """Settings for a silent server of this GGUF file, which answers only on loopback and only with the key."""
    params = import_llama().CommonParams()
    params.model.path = str(path)
    params.hostnames, params.api_keys, params.ui = ["127.0.0.1"], [key], False
    params.verbosity = -1
    params.warmup = params.fit_params = False
    params.cache_ram_mib = 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if cores <= 4:  # beyond that, llama.cpp's own count of physical cores is better
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores
    return params
