"""Each rule's report has a suppression name, an XML kind and a place in the gate's outputs."""

import json
from xml.etree import ElementTree

import pytest

from datapath.groups import FORKS, PROGRAM
from support import fabric
from support.paths import BUILD, UVERBS_REPORT
from support.vendors import on_each_vendor, once_per_vendor

# By suppression name: the XML kind, and a case that breaks the rule.
RULES = {
    "in_flight(write)": ("UverbsWriteInFlight", "source_written_in_flight_SEND"),
    "in_flight(read)": ("UverbsReadInFlight", "result_read_by_a_system_call"),
    "in_flight(free)": ("UverbsFreeInFlight", "free_of_a_qps_buffer_before_connecting"),
    "in_flight(receive)": ("UverbsPostedReceive", "strict_receive_on_an_srq_is_written"),
    "in_flight(mr)": ("UverbsReleaseInFlight", "dereg_of_a_send_in_flight"),
    "in_flight(ah)": ("UverbsReleaseInFlight", "ah_destroyed_in_flight"),
    "ibv_post_send(sg_list.lkey):pd": ("UverbsWrongPd", "send_with_a_key_of_another_pd"),
    "ibv_post_recv(sg_list.lkey):access": ("UverbsMissingAccess", "receive_with_a_read_only_key"),
    "ibv_post_send(sg_list.lkey):stale": ("UverbsStalePages", "key_is_stale_after_mmap"),
    "fork(withheld_page)": ("UverbsWithheldPage", "child_reads_an_mr"),
    "events(unacknowledged)": ("UverbsUnackedEvents", "cq_events_one_short"),
    "events(extra_acks)": ("UverbsExtraAcks", "cq_events_one_too_many"),
    "cq(overrun)": ("UverbsCqOverrun", "cq_is_overfilled_by_one"),
    "sq(unsignalled)": ("UverbsUnsignalledQueue", "send_queue_never_gets_a_signalled_request"),
}
KINDS = {kind for kind, _ in RULES.values()}

pytestmark = pytest.mark.xdist_group("rule_outputs")


def run_cases(directory, *options):
    """Leaves a log for each process."""
    names = [case for _, case in RULES.values()]
    for program in PROGRAM, FORKS:
        own = [name for name in names if name.startswith("child_") == (program == FORKS)]
        fabric.run_on_device(
            [*fabric.valgrind("--xml=yes", f"--xml-file={directory}/%p.xml", "--leak-check=no",
                              "--show-leak-kinds=none", "--errors-for-leak-kinds=none",
                              "--uverbs-in-flight=strict", *options),
             BUILD / program, f"--out={directory}", *own], timeout=300)
    return [ElementTree.parse(log) for log in directory.glob("*.xml")]


@once_per_vendor
def broken(tmp_path_factory):
    directory = tmp_path_factory.mktemp("rules")
    logs = run_cases(directory, "--gen-suppressions=all")
    return directory, [error for log in logs for error in log.iterfind("error")]


@on_each_vendor()
def test_kinds_and_suppression_names(broken):
    found = {error.findtext("suppression/skaux"): error.findtext("kind") for error in broken[1]}
    assert found == {name: kind for name, (kind, _) in RULES.items()}


@on_each_vendor()
def test_generated_suppressions_hide_each(broken, tmp_path):
    entries = [error.findtext("suppression/rawtext").replace("<insert_a_suppression_name_here>",
                                                             error.findtext("suppression/skaux"))
               for error in broken[1]]
    (tmp_path / "all.supp").write_text("".join(entries))
    logs = run_cases(tmp_path, f"--suppressions={tmp_path}/all.supp")
    assert [error.findtext("what") for log in logs for error in log.iterfind("error")] == []
    assert {name.text for log in logs for name in log.iterfind("suppcounts/pair/name")} >= {*RULES}


def test_gate_shows_each_and_a_baseline_accepts_them(broken, tmp_path):
    logs, errors = broken
    sarif, junit, baseline = (tmp_path / name for name in ("out.sarif", "out.xml", "baseline"))
    failed = fabric.run([UVERBS_REPORT, f"--sarif={sarif}", f"--junit={junit}", logs])
    assert failed.returncode == 1 and f"FAILED: {len(RULES)} findings" in failed.stdout, failed
    assert "UverbsCqOverrun\n  More completions are due than the CQ can hold\n" in failed.stdout
    for error in errors:
        assert error.findtext("what") in junit.read_text()
    results = json.loads(sarif.read_text())["runs"][0]["results"]
    assert {result["ruleId"] for result in results} == KINDS

    fabric.run([UVERBS_REPORT, f"--write-baseline={baseline}", logs])
    passed = fabric.run([UVERBS_REPORT, f"--baseline={baseline}", logs])
    assert passed.returncode == 0, passed
