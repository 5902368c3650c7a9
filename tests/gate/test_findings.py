"""What counts as a finding, which are equal, and where they are placed."""

import pytest

from gate.logs import (CONNECT, IOCTL, MAIN, MALLOC, REASON, STATIC_RATE, error, frame, leak, log,
                       outcome, param, tag)


def test_clean_run_passes(work):
    assert outcome(work.judge(log())) == (0, "PASSED: 0 findings")


def test_ranks_merge_into_a_summary_by_command_and_field(work):
    counts = "<errorcounts><pair><count>5</count><unique>0x3</unique></pair></errorcounts>"
    work.write("logs/0.xml", log(param(unique=3), param("rdma_cm(CONNECT.conn_param.srq)"), counts))
    work.write("logs/1.xml", log(param("uverbs(MODIFY_QP.dest.sl)"), param(),
                                 param("ibv_post_send(wr.rdma.rkey)")))
    result = work.report("logs")
    place = f"    at connect_qp (/src/connect.c:42)\n    {REASON}"
    assert (result.returncode, result.stdout) == (1, f"""\
ibv_post_send
  wr.rdma.rkey points to uninitialised byte(s)
{place}
    1 time in logs/1.xml

rdma_cm(CONNECT)
  conn_param.srq points to uninitialised byte(s)
{place}
    1 time in logs/0.xml

uverbs(MODIFY_QP)
  dest.sl points to uninitialised byte(s)
{place}
    1 time in logs/1.xml
  dest.static_rate points to uninitialised byte(s)
{place}
    6 times in 2 logs, first in logs/0.xml

Logs: 2
RDMA commands: 24 decoded, 2 not decoded, 4 unknown ioctl attributes
FAILED: 4 findings
""")


def overlap(address):
    return error("Overlap", f"Source and destination overlap in memcpy({address}, 0x20, 8)", MAIN)


def stripped(address):
    return param(STATIC_RATE, frame(None, address=address))


WRAPPER = frame("xmalloc", "/src/util.c", 3)
PAIRS = {
    "addresses": (overlap("0x4A5F040"), overlap("0x1ffefffd10"), 1),
    "leak sizes": (leak(MAIN), leak(MAIN, size=4096), 1),
    "load addresses": (stripped(0x109123), stripped(0x4001123), 1),
    "callers": (param(), param(STATIC_RATE, CONNECT, frame("other", "/src/main.c", 9)), 1),
    "lines": (param(), param(STATIC_RATE, frame("connect_qp", "/src/connect.c", 43)), 2),
    "stripped places": (stripped(0x109123), stripped(0x109456), 2),
    "numbered fields": (param("uverbs(X.reserved1)"), param("uverbs(X.reserved2)"), 2),
    "access sizes": (*(error("InvalidRead", f"Invalid read of size {n}", MAIN) for n in (1, 8)), 2),
    "callers of an allocator": (leak(WRAPPER, MAIN), leak(WRAPPER, CONNECT), 2),
}


@pytest.mark.parametrize("first, second, findings", PAIRS.values(), ids=PAIRS)
def test_errors_that_differ_in(work, first, second, findings):
    result = work.report(work.write("a.xml", log(first)), work.write("b.xml", log(second)))
    assert f"FAILED: {findings} finding" in result.stdout


@pytest.mark.parametrize("foreign", [
    MALLOC,
    frame("post", obj="/opt/rdma/lib/libmlx5.so.1.24.44.0"),
    frame("post", obj="/opt/rdma/lib/libibverbs/librxe-rdmav34.so"),
    frame("ibv_post_send", "/usr/include/infiniband/verbs.h", 3300),
    frame("rdma_post_send", "/opt/rdma/include/rdma/rdma_verbs.h", 200),
    frame(None, obj=None),
], ids=["preload", "mlx5", "provider", "verbs.h", "rdma_verbs.h", "unknown"])
def test_first_own_frame_passes_over(work, foreign):
    assert "at connect_qp (" in work.judge(log(param(STATIC_RATE, foreign, CONNECT))).stdout


def test_own_and_foreign_move_the_frame(work):
    text = log(param(STATIC_RATE, frame("ucp_connect", obj="/usr/lib/libucp.so.0"), CONNECT, MAIN))
    assert "at connect_qp (" in work.judge(text).stdout
    assert "at ucp_connect (in /usr/lib/libucp" in work.judge(text, "--own", "libucp*").stdout
    assert "at main (" in work.judge(text, "--foreign", "/src/conn*").stdout


def test_stack_without_own_frames_shows_its_top(work):
    assert "at ioctl (in " in work.judge(log(leak(IOCTL))).stdout


def test_stacks_option_prints_every_frame(work):
    assert "by main (/src/main.c:7)" not in work.judge(log(param())).stdout
    assert "by main (/src/main.c:7)" in work.judge(log(param()), "--stacks").stdout


@pytest.mark.parametrize("kind, option, status", [
    ("DefinitelyLost", None, 1), ("PossiblyLost", None, 1), ("StillReachable", None, 0),
    ("IndirectlyLost", None, 0), ("StillReachable", "all", 1), ("PossiblyLost", "definite", 0),
    ("IndirectlyLost", "definite,indirect", 1), ("DefinitelyLost", "none", 0),
])
def test_leaks_follow_errors_for_leak_kinds(work, kind, option, status):
    options = [f"--errors-for-leak-kinds={option}"] if option else []
    result = work.judge(log(leak(MAIN, kind=f"Leak_{kind}"), options=options))
    assert (result.returncode, "Not counted: 1 leak" in result.stdout) == (status, status == 0)


@pytest.mark.parametrize("signal, status", [("SIGSEGV", 1), ("SIGABRT", 1), ("SIGTERM", 0)])
def test_a_crash_is_a_finding(work, signal, status):
    text = f"<fatal_signal><signame>{signal}</signame><stack>{MAIN}</stack></fatal_signal>"
    result = work.judge(log(text))
    assert (result.returncode, f"died of {signal}" in result.stdout) == (status, status == 1)


@pytest.mark.parametrize("decoded, status", [((0, 3), 0), ((0, 0), 1), ((None, None), 1)])
def test_require_commands_looks_at_the_whole_run(work, decoded, status):
    logs = [work.write(f"{rank}.xml", log(decoded=count)) for rank, count in enumerate(decoded)]
    assert work.report(*logs).returncode == 0
    result = work.report("--require-commands", *logs)
    assert (result.returncode, "no RDMA command" in result.stdout) == (status, status == 1)


def test_min_logs_notices_a_missing_rank(work):
    assert work.judge(log(), "--min-logs", "1").returncode == 0
    result = work.judge(log(), "--min-logs", "2")
    assert result.returncode == 1 and "found 1 log of 2" in result.stdout


def with_payload(sent=0, received=0, fetched=0):
    return log().replace("<decoded>", tag("payload_sent", sent) + tag("payload_received", received)
                         + tag("payload_fetched", fetched) + "<decoded>")


@pytest.mark.parametrize("wanted, status", [("2048", 0), ("2049", 1), ("2KiB", 0), ("3 kB", 1)])
def test_min_payload_counts_each_byte_of_the_run_once(work, wanted, status):
    work.write("logs/0.xml", with_payload(sent=2000, fetched=48))
    work.write("logs/1.xml", with_payload(received=2000))
    result = work.report("--min-payload", wanted, "logs")
    assert result.returncode == status and "RDMA payload: 2048 bytes followed" in result.stdout


def test_min_payload_fails_on_logs_that_do_not_count_it(work):
    assert "no log has the count of payload" in work.judge(log(), "--min-payload", "1").stdout


@pytest.mark.parametrize("arguments", [["--min-payload", "-1", "x"], ["--min-payload", "", "x"],
                                       ["--min-payload", "1 furlong", "x"],
                                       [], ["--bogus", "x"], ["--baseline", "", "x"],
                                       ["--min-logs", "-1", "x"]])
def test_bad_usage_is_not_a_verdict(work, arguments):
    result = work.report(*arguments)
    assert (result.returncode, result.stdout) == (2, "") and "--help" in result.stderr
