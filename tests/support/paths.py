"""Where the source tree and the built programs are."""

import os
import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("UVERBSCHECK_BUILD", SOURCE / "build")).resolve()

UVERBS_RUN = BUILD / "bin/uverbs-run"
UVERBS_ABI = BUILD / "bin/uverbs-abi"
UVERBS_REPORT = BUILD / "bin/uverbs-report"
VALGRIND_LIB = BUILD / "libexec/uverbscheck"


def configured(name):
    """A variable of the build's Makefile, such as VALGRIND_PLATFORM."""
    return re.search(rf"(?m)^{name} = (.*)$", (BUILD / "Makefile").read_text())[1]
