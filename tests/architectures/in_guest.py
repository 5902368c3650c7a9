"""What every architecture must do, on both vendors. "check" runs this in the guest."""

import mmap
import os
import platform
import re

import pytest

from datapath.groups import RULE
from support.cases import cases
from support.fabric import ABIS, rdma_cm_listener, run_on_device, run_pair, valgrind
from support.paths import BUILD
from support.vendors import MLX4, MLX5, on_each_vendor, only_on
from support.verdict import first_line


def test_the_guest_is_the_one_that_was_asked_for():
    assert os.environ["GUEST_TRIPLET"].split("-")[0].replace("powerpc", "ppc") == platform.machine()
    assert mmap.PAGESIZE == int(os.environ["GUEST_PAGE_SIZE"]) > 4096


@on_each_vendor(sample="*")
def test_the_device_has_the_guests_pages():
    done = run_on_device(["ibv_devinfo", "-v"])
    assert re.search(rf"page_size_cap:\s+{mmap.PAGESIZE:#x}\n", done.stdout), done


@on_each_vendor(sample="*")
@pytest.mark.parametrize("case", cases("tests/lab/cases", "memlock_*", tool=None,
                                       device_options=(f"--memlock={32 * mmap.PAGESIZE}",)))
def test_pinned_pages(case):
    case.check()


@on_each_vendor(sample="*")
@pytest.mark.parametrize("abi", [pytest.param("write", marks=only_on(MLX4)),
                                 pytest.param("ioctl", marks=only_on(MLX5))])
def test_rping_is_clean(abi):
    rping = [*valgrind(), "rping", "-a", "127.0.0.1", "-C", "5", "-V"]
    sides = run_pair([*rping, "-s"], [*rping, "-c", "-v"], ready=rdma_cm_listener(), abi=abi)
    assert [(side.returncode, side.errors) for side in sides] == [(0, [])] * 2, sides
    assert sides[1].stdout.count("ping data: rdma-ping-") == 5
    assert all("RDMA remote writes: exact" in side.stderr for side in sides), sides


@on_each_vendor(sample="*")
def test_the_planted_bug_is_reported_by_name():
    done = run_on_device([*valgrind(), BUILD / "demo/unset-static-rate"])
    assert [first_line(error) for error in done.errors] == [
        "Syscall param uverbs(MODIFY_QP.dest.static_rate) points to uninitialised byte(s)"], done
    assert re.search(r"(?s): ibv_modify_qp.*: main \(unset_static_rate.cpp:\d+\)", done.errors[0])
    assert "In your call it is attr->ah_attr.static_rate" in done.errors[0]
    assert "vgpreload" not in done.errors[0]


# Of the other suites, what depends most on the page size, the system calls or the instructions.
# Each start of Valgrind takes as long as ten of its cases.

@on_each_vendor(sample="*")
@pytest.mark.parametrize("case", cases(
    "tests/exact/cases", "rc_send", "read", "target_spins_*", "remote_write_after_free",
    options=("--uverbs-payload=no",)))
def test_exact_definedness(case):
    case.check()


@on_each_vendor(sample="*")
@pytest.mark.parametrize("case", cases("tests/device/cases", "a_burst_*", "rc_*", "arming_*",
                                       "*unmapped_*", "region_*", "registration_r*", tool=None))
def test_device(case):
    case.check()


@pytest.mark.parametrize("case", [
    case for abi in ABIS for case in cases(
        "tests/device/mlx5/cases", "provider_*", "direct_*", "corrupt_u*",
        abi=abi, tool=None, device_options=MLX5.options)])
def test_doorbells_of_mlx5(case):
    case.check()


@pytest.mark.parametrize("case", cases("tests/launcher/cases", "copy_*", "nodes_*", tool=None))
def test_traps(case):
    case.check()


@pytest.mark.parametrize("case", [
    *cases("tests/datapath/cases", "munmap_*", "source_written_*", "builder_undefined_*",
           "neighbour_of_*", options=(RULE,), device_options=MLX5.options),
    *cases("tests/datapath/forks")])
def test_data_path(case):
    case.check()


@pytest.mark.parametrize("case", cases("tests/direct/cases", "undefined_data_*", "data_is_*",
                                       device_options=MLX5.options))
def test_direct_queues(case):
    case.check()


@pytest.mark.parametrize("case", [
    *cases("tests/library/cases", "leaving_*", "create_qp"),
    *cases("tests/tool/cases", "bad_*", "duplicated*")])
def test_calls(case):
    case.check()
