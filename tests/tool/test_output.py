"""The form of reports, the trace, the summary and the options."""

import re
from xml.etree import ElementTree

import pytest

from support import fabric
from support.paths import BUILD
from support.verdict import first_line, strip_pids

PROGRAM = BUILD / "tests/tool/rdma_bugs"
UNDEFINED_QKEY = "Syscall param uverbs(MODIFY_QP.qkey) points to uninitialised byte(s)"
OUTSIDE_MR = "Syscall param ibv_post_recv(sg_list.addr) points outside its MR"
STACK = r"(?:   (?:at|by) 0x.*\n)+"


def run_bugs(*options, tool="uverbscheck", abi="ioctl"):
    return fabric.run_on_device([*fabric.valgrind(*options, tool=tool), PROGRAM], abi=abi)


@pytest.mark.parametrize("abi", fabric.ABIS)
def test_report_is_memchecks_with_a_reason(abi):
    done = run_bugs("--track-origins=yes", "--error-exitcode=9", abi=abi)
    assert done.returncode == 9
    assert list(map(first_line, done.errors)) == [UNDEFINED_QKEY, OUTSIDE_MR]
    assert re.match(
        f"{re.escape(UNDEFINED_QKEY)}\n{STACK}"
        " The kernel uses this field because attr_mask has IBV_QP_QKEY\n"
        " In your call it is attr->qkey\n"
        f" Address 0x.* is 16 bytes inside a block of size 144 alloc'd\n{STACK}"
        f" Uninitialised value was created by a heap allocation\n{STACK}", done.errors[0])
    assert re.search(r"RDMA commands: [1-9]\d* decoded, 0 not decoded", done.stderr)


def test_data_path_stack_starts_in_the_program():
    top = run_bugs().errors[1].split("\n")[1:3]
    assert re.search(r"at 0x.*: ibv_post_recv\b.*verbs\.h", top[0])
    assert "main (rdma_bugs.cpp" in top[1]


def test_errors_shown_again_at_exit_keep_their_reason():
    assert run_bugs("-s").stderr.count("because attr_mask has IBV_QP_QKEY") == 2


def test_generated_suppressions_work_and_load_in_memcheck(tmp_path):
    entries = re.findall(r"(?ms)^\{$.*?^\}$", run_bugs("--gen-suppressions=all").stderr)
    assert [entry.split()[2:4] for entry in entries] == [
        ["Memcheck:Param", "uverbs(MODIFY_QP.qkey)"],
        ["Memcheck:Param", "ibv_post_recv(sg_list.addr):outside"]]
    for hidden, left in ((0, OUTSIDE_MR), (1, UNDEFINED_QKEY)):
        suppressions = tmp_path / "generated.supp"
        suppressions.write_text(entries[hidden] + "\n")
        assert list(map(first_line, run_bugs(f"--suppressions={suppressions}").errors)) == [left]
    assert run_bugs(f"--suppressions={suppressions}", tool="memcheck").returncode == 0


def test_no_undefined_value_errors_leaves_misuse():
    assert list(map(first_line, run_bugs("--undef-value-errors=no").errors)) == [OUTSIDE_MR]


def test_xml(tmp_path):
    log = tmp_path / "log.xml"
    run_bugs("--xml=yes", f"--xml-file={log}", "--uverbs-leaks=yes", "--uverbs-history=yes")
    root = ElementTree.parse(log).getroot()
    undefined, outside = root.findall("error")[:2]
    assert [undefined.findtext(name) for name in ("kind", "what", "auxwhat")] == [
        "SyscallParam", UNDEFINED_QKEY,
        "The kernel uses this field because attr_mask has IBV_QP_QKEY"]
    assert [outside.findtext("kind"), outside.findtext("what")] == ["UverbsOutsideRegion",
                                                                    OUTSIDE_MR]
    assert int(root.findtext("uverbs_summary/decoded")) > 0
    assert [live.findtext("what").split()[1] for live in root.findall("uverbs_live_object")] == [
        "PD", "CQ", "QP"]
    assert "It moved from RESET to INIT" in [n.text for n in root.findall("uverbs_qp_history/*")]


@pytest.mark.parametrize("abi, form", [("ioctl", "INVOKE_WRITE"), ("write", "write")])
def test_trace(abi, form):
    log = strip_pids(run_bugs("--uverbs-trace=yes", abi=abi).stderr)
    first, second = re.findall(
        rf"(?ms)^uverbs MODIFY_QP on fd \d+, by {form}$.*?^uverbs MODIFY_QP (?!on).*?$", log)
    assert re.search(r"attr_mask = 0x71 \(STATE\|PKEY_INDEX\|PORT\|QKEY\)", first)
    assert re.search(r"(?m)^    qkey = \S+  \[undefined\]$", first)
    assert re.search(r"(?m)^    port_num = (0x)?1$", first)
    assert re.search(r"(?m)^    sq_psn = \S+  \[ignored\]$", first)
    assert ("attrs.attr_id #0 = 0x2\n" in first) == (abi == "ioctl")
    assert first.endswith("succeeded")
    assert second.endswith("failed with EINVAL")
    assert re.search(r"(?m)^    -> response\.lkey = ", log)


def test_summary_shows_a_run_that_checked_nothing():
    loud, quiet = (fabric.run([*fabric.valgrind(*flags), "true"]) for flags in ([], ["-q"]))
    assert "RDMA commands: 0 decoded, 0 not decoded, 0 unknown ioctl attributes" in loud.stderr
    assert quiet.stderr == ""


@pytest.mark.parametrize("option, advice", [("--uverbs-check=some", "'used' or 'all'"),
                                            ("--uverbs-remote-writes=1", "'auto', 'yes' or 'no'"),
                                            ("--uverbs-suppressions=1", "'all', 'yes' or 'no'"),
                                            ("--uverbs-trace=1", "'yes' or 'no'")])
def test_bad_option(option, advice):
    done = fabric.run([*fabric.valgrind(option), "true"])
    assert done.returncode == 1
    assert option in done.stderr and advice in done.stderr


def test_help_has_both_sets_of_options():
    text = fabric.run(fabric.valgrind("--help")).stdout
    assert "--leak-check=" in text and "--uverbs-check=used|all" in text
