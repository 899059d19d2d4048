"""Outside programs that some tests need."""

import os
import shutil

import pytest


def require(program: str) -> str:
    """The program's path. Without it the test is skipped, or fails if GDVIZ_REQUIRE_PROGRAMS is set."""
    path = shutil.which(program)
    if path is not None:
        return path
    if os.environ.get("GDVIZ_REQUIRE_PROGRAMS"):
        pytest.fail(f"{program} is not installed, and GDVIZ_REQUIRE_PROGRAMS forbids skipping", pytrace=False)
    pytest.skip(f"{program} is not installed")
