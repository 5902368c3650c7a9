"""The demo shows what it says that it shows."""

import re

from support.fabric import run_on_device
from support.paths import BUILD, SOURCE

CLEAN = "ERROR SUMMARY: 0 errors"


def test_demo_tells_all_three_parts():
    story = run_on_device([SOURCE / "demo/story", BUILD / "demo"])
    assert story.returncode == 0, story
    rping, false_alarm, real_bug = re.split(r"(?m)^== \d\. ", story.stdout)[1:]

    assert rping.count("ping data: rdma-ping-") == 5
    assert f"server: {CLEAN}" in rping and f"client: {CLEAN}" in rping

    memcheck, ours = false_alarm.split("$ valgrind")[1:]
    assert "Syscall param write(buf) points to uninitialised byte(s)" in memcheck
    assert CLEAN in ours

    memcheck, ours = real_bug.split("$ valgrind")[1:]
    # With libraries that have no annotations, Memcheck has false alarms on their responses.
    assert "ERROR SUMMARY" in memcheck and "Syscall param" not in memcheck
    assert "Syscall param uverbs(MODIFY_QP.dest.static_rate) points to uninitialised" in ours
    assert "ERROR SUMMARY: 1 errors" in ours
