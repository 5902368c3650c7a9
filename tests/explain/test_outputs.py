"""What each value of --uverbs-explain prints, counts and lets be suppressed."""

import re
from xml.etree import ElementTree

import pytest

from explain.runs import AS_ERRORS, PROGRAM, SHOWN
from support import fabric
from support.paths import BUILD, UVERBS_REPORT
from support.vendors import on_each_vendor

# By suppression name: the XML kind, and a case that fails so.
FAILURES = {
    "ibv_modify_qp:EINVAL": ("UverbsFailedCall", "mask_lacks_a_bit"),
    "ibv_post_recv:ENOMEM": ("UverbsFailedCall", "receive_queue_is_full"),
    "completion:IBV_WC_RNR_RETRY_EXC_ERR": ("UverbsFailedCompletion", "no_receive_is_posted"),
    "event:IBV_EVENT_CQ_ERR": ("UverbsFatalEvent", "event_of_an_overrun"),
}
ALL = [case for _, case in FAILURES.values()]
PROBING = "probing_a_limit_is_explained_once"


def run(cases, *options, program=PROGRAM, **device):
    return fabric.run_on_device([*fabric.valgrind("--error-exitcode=9", "--uverbs-misuse=no",
                                                  "--leak-check=no", *options),
                                 BUILD / program, *cases], **device)


def xml_logs(directory, *options):
    run(ALL, "--xml=yes", f"--xml-file={directory}/%p.xml", "--show-leak-kinds=none",
        "--errors-for-leak-kinds=none", *options)
    return [ElementTree.parse(log) for log in directory.glob("*.xml")]


@on_each_vendor()
def test_by_default_the_summary_only_counts():
    done = run([PROBING, "flushes_are_folded_into_their_cause", "draining_a_qp_is_silent",
                "qp_of_an_id_is_too_large"])
    assert done.returncode == 0 and "failed" not in done.stderr, done
    counts = re.findall(r"RDMA failures: (\d+) \(--uverbs-explain=yes says why\)", done.stderr)
    assert sorted(counts) == ["1", "1", "6"], done


@on_each_vendor()
def test_yes_explains_and_counts_no_error():
    done = run(["mask_lacks_a_bit", PROBING], SHOWN)
    assert done.returncode == 0 and done.errors == [], done
    assert re.search(r"ibv_modify_qp failed with EINVAL\n.*   at 0x.*refuse.*transitions\.cpp:\d+",
                     done.stderr), done
    assert done.stderr.count("ibv_create_qp failed with EINVAL") == 1, done
    assert "RDMA failures: 6 (1 explained, 5 repeats, 0 suppressed)" in done.stderr


@on_each_vendor()
def test_error_counts_each_repeat():
    done = run([PROBING], AS_ERRORS)
    assert "outcome\texit 9" in done.stdout and "6 errors from 1 contexts" in done.stderr, done


@on_each_vendor()
@pytest.mark.parametrize("option", [SHOWN, AS_ERRORS])
def test_generated_suppressions_hide_them(tmp_path, option):
    entries = re.findall(r"(?ms)^\{$.*?^\}$", run(ALL, option, "--gen-suppressions=all").stderr)
    assert {entry.split()[3] for entry in entries} == FAILURES.keys()
    file = tmp_path / "failures.supp"
    file.write_text("\n".join(entries) + "\n")
    done = run([*ALL, "port_is_zero"], option, f"--suppressions={file}", "--num-callers=30")
    assert done.stderr.count("(0 explained, 0 repeats, 1 suppressed)") == len(ALL), done
    assert re.findall(r"\S+ failed with", done.stderr) == ["ibv_modify_qp failed with"], done
    stock = fabric.run([*fabric.valgrind(f"--suppressions={file}", tool="memcheck"), "true"])
    assert stock.returncode == 0, stock


@on_each_vendor()
@pytest.mark.parametrize("option, element, status",
                         [(SHOWN, "uverbs_explanation", 0), (AS_ERRORS, "error", 1)])
def test_xml_and_the_gate(tmp_path, option, element, status):
    logs = xml_logs(tmp_path, option, "--gen-suppressions=all")
    found = [entry for log in logs for entry in log.iterfind(element)]
    assert sorted(entry.findtext("kind") for entry in found) == \
        sorted(kind for kind, _ in FAILURES.values())
    assert all(entry.findtext("auxwhat") and entry.find("stack/frame") is not None
               for entry in found)
    assert sum(int(log.findtext("uverbs_summary/failures")) for log in logs) == len(ALL)
    gate = fabric.run([UVERBS_REPORT, tmp_path])
    assert gate.returncode == status, gate
    assert ("IBV_QP_MIN_RNR_TIMER" in gate.stdout) == bool(status), gate


def test_a_wrong_value_is_refused():
    done = fabric.run([*fabric.valgrind("--uverbs-explain=maybe"), "true"])
    assert done.returncode == 1 and "should be 'no', 'yes' or 'error'" in done.stderr, done


@on_each_vendor()
@pytest.mark.parametrize("abi", fabric.ABIS)
def test_the_libraries_own_probes_are_no_failures(abi):
    checked = fabric.valgrind(AS_ERRORS, "--error-exitcode=9")
    done = fabric.run_on_device([*checked, "ibv_devinfo", "-v"], abi=abi)
    assert done.returncode == 0 and "RDMA failures" not in done.stderr, done
    rping = [*checked, "rping", "-a", "127.0.0.1", "-C", "3"]
    for side in fabric.run_pair([*rping, "-s"], [*rping, "-c"], ready=fabric.rdma_cm_listener(),
                                abi=abi):
        assert side.returncode == 0 and "RDMA failures" not in side.stderr, side


@on_each_vendor(sample="ioctl")
@pytest.mark.skipif(not (BUILD / "tests/explain/stripped_cases").exists(),
                    reason="libibverbs' static libraries are missing")
@pytest.mark.parametrize("abi", fabric.ABIS)
def test_without_symbols_the_command_is_named(abi):
    done = run(["mask_lacks_a_bit", "whole_connection_is_silent"], AS_ERRORS, abi=abi,
               program="tests/explain/stripped_cases")
    assert len(done.errors) == 1 and "IBV_QP_MIN_RNR_TIMER" in done.errors[0], done
    assert done.errors[0].startswith("uverbs(MODIFY_QP) failed with EINVAL"), done
