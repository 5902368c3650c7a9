"""--memlock charges pinned memory as Linux does."""

import mmap
import re

import pytest

from support.cases import cases
from support.fabric import ABIS, run_on_device
from support.paths import BUILD
from support.vendors import MLX5, on_each_vendor

PROGRAM = "tests/lab/cases"
PAGE = mmap.PAGESIZE
LIMIT = 32 * PAGE


def with_limit(pattern, limit, **configuration):
    return cases(PROGRAM, pattern, tool=None, device_options=(f"--memlock={limit}",),
                 **configuration)


@on_each_vendor(sample="*")
@pytest.mark.parametrize("case", [
    *(case for abi in ABIS for case in with_limit("memlock_*", LIMIT, abi=abi)),
    *with_limit("mlx5_memlock_*", LIMIT, only_on=MLX5),
    *with_limit("no_memlock_*", "unlimited", abi="write"),
    *cases(PROGRAM, "no_memlock_*", tool=None, preparation="ulimit -l 0"),
])
def test_charges(case):
    case.check()


@on_each_vendor()
@pytest.mark.parametrize("limit, error", [(0, "EPERM"), (PAGE - 1, "ENOMEM")])
def test_less_than_a_page_pins_nothing(limit, error):
    done = run_on_device(["ibv_rc_pingpong"], device_options=["--explain", f"--memlock={limit}"])
    assert done.returncode == 1 and f"ibv_reg_mr failed with {error}\n" in done.stderr, done


@on_each_vendor()
@pytest.mark.parametrize("limit, said", [
    (f"{LIMIT >> 10}K", LIMIT), (f"{LIMIT >> 10} KiB", LIMIT), (f"{LIMIT / 2**20}mb", LIMIT),
    (hex(LIMIT), LIMIT), (LIMIT + PAGE - 1, LIMIT + PAGE - 1)])
def test_the_reason_has_the_numbers(limit, said, tmp_path):
    done = run_on_device(
        [BUILD / PROGRAM, f"--out={tmp_path}", "memlock_allows_the_limit_and_no_byte_more"],
        device_options=["--explain", f"--memlock={limit}"])
    assert re.search(
        r"ibv_reg_mr failed with ENOMEM\n  The memory to register, 1 byte at 0x\w+, takes 1 page\. "
        rf"The process has pinned 32 already, and --memlock {said} allows 32\n", done.stderr), done


@pytest.mark.parametrize("limit, cause", [
    ("", "it is empty"), ("-1", "is negative"), ("64Q", "none of the units"),
    ("lots", "is not a number"), ("65,536", "thousands or decimals"), ("1.5", "a whole number"),
    ("99999999T", "does not fit"), ("8M 8M", "has no place")])
def test_a_bad_limit_is_bad_usage(limit, cause):
    done = run_on_device(["true"], device_options=["--memlock", limit])
    assert done.returncode == 2 and cause in done.stderr and "64K" in done.stderr, done
