"""Install Strusky with no extra into an empty environment, and measure it. Exits with 1 if it is over the target.

The size is that of the files in the environment as `uv pip install` leaves them, with no bytecode, Python or model.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = 480  # MB
UV = [sys.executable, "-m", "uv", "--quiet"]


def installed_megabytes(venv: Path) -> float:
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*UV, "pip", "install", "--python", venv, Path(__file__).resolve().parents[1]], check=True)
    return sum(file.stat().st_size for file in venv.rglob("*") if file.is_file() and not file.is_symlink()) / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        size = installed_megabytes(Path(folder, "venv"))
    print(f"install: {size:.0f} MB; target at most {TARGET} MB: {'met' if size <= TARGET else 'MISSED'}")
    sys.exit(0 if size <= TARGET else 1)
