import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def installed(*names):
    """The path of the first of these programs that is there. With none the test is skipped, except in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        assert not os.environ.get("CI"), f"CI must test with a real {names[0]}"
        pytest.skip(f"{names[0]} is not on the path")
    return found
