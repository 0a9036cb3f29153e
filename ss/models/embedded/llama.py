"""The llama.cpp settings that the embedded language model and the sentence model share."""

import os
from pathlib import Path
from typing import Any


def import_llama() -> Any:
    """The xllamacpp module. Raises ImportError."""
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # threads that spin longer crawl on a busy computer
    import xllamacpp  # type: ignore[import-untyped]

    return xllamacpp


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
