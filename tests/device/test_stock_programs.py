"""Debian's unmodified verbs examples and benchmarks, natively and under the tool."""

import re

import pytest

from support.fabric import ABIS, free_tcp_port, run_on_device, run_pair, tcp_listener, valgrind
from support.stock import (CONNECTED_QPERF_TESTS, LIBFABRIC_ENDPOINTS, PERFTESTS,
                           PINGPONG_TRANSPORTS, UCX_OVER_VERBS, UCX_TESTS, UNSET_PAYLOAD,
                           beyond_their_own_bugs)

CHECKED = valgrind("--error-exitcode=9", "--read-inline-info=no")
either_way = pytest.mark.parametrize("prefix", [[], CHECKED], ids=["native", "checked"])

# A bug of perftest: these servers measure nothing, and still pass main's my_bw_rep, which they
# never set, to xchg_bw_reports. That writes five of its members to the TCP socket.
SEND_AN_UNSET_REPORT = {"ib_write_bw", "ib_read_bw", "ib_atomic_bw"}


def run_both_sides(command, **device):
    port = free_tcp_port()
    server = [*command, "-p", port]
    return run_pair(server, [*server, "127.0.0.1"], ready=tcp_listener(port), **device)


@either_way
@pytest.mark.parametrize("abi", ABIS)
def test_devinfo(prefix, abi):
    done = run_on_device([*prefix, "ibv_devinfo", "-v"], abi=abi)
    assert done.returncode == 0, done
    assert all(text in done.stdout for text in ("mlx4_0", "PORT_ACTIVE", "127.0.0.1")), done


@either_way
@pytest.mark.parametrize("transport", PINGPONG_TRANSPORTS)
@pytest.mark.parametrize("options, abi, link", [(["-g", "0"], "ioctl", "roce"),
                                                (["-e"], "write", "ib")], ids=["polling", "events"])
def test_pingpong(prefix, transport, options, abi, link):
    command = [*prefix, f"ibv_{transport}_pingpong", "-n", "20", "-c", *options]
    for side in run_both_sides(command, abi=abi, device_options=[f"--link={link}"]):
        assert side.returncode == 0 and "20 iters in" in side.stdout, side
        assert "invalid data" not in side.stdout, side


@either_way
@pytest.mark.parametrize("program", PERFTESTS)
def test_perftest(prefix, program):
    server, client = run_both_sides([*prefix, program, "-n", "20", "-F"])
    for side in server, client:
        assert re.search(r"(?m)^ \d+ +20 ", side.stdout), side
    assert client.returncode == 0, client
    own_write = rf"Syscall param write\(buf\) points to uninit.*\n.*\n.*/{program}\)\n(?s:.*)stack"
    known = [error for error in server.errors
             if program in SEND_AN_UNSET_REPORT and re.match(own_write, error)]
    assert server.errors == known and len(known) in (0, 5), server
    assert server.returncode == (9 if known else 0), server


@pytest.mark.parametrize("mode", ["auto", "yes"])
def test_qperf_keeps_the_rules(mode):
    tests = [*CONNECTED_QPERF_TESTS, "ud_lat"]
    port = free_tcp_port()
    qperf = [*UNSET_PAYLOAD, f"--uverbs-remote-writes={mode}", "qperf", "-lp", port]
    server, client = run_pair(qperf, [*qperf, "127.0.0.1", "-t", "1", *tests, "quit"],
                              ready=tcp_listener(port), device_options=["--link=ib"])
    assert client.returncode == 0 and len(re.findall(" = ", client.stdout)) == len(tests), client
    assert beyond_their_own_bugs(server) == beyond_their_own_bugs(client) == []


@pytest.mark.parametrize("provider, endpoint", LIBFABRIC_ENDPOINTS)
def test_fi_pingpong_keeps_the_rules(provider, endpoint):
    port = free_tcp_port()
    command = [*UNSET_PAYLOAD, "fi_pingpong", "-p", provider, "-e", endpoint, "-I", "5", "-c"]
    for side in run_pair([*command, "-B", port], [*command, "-P", port, "127.0.0.1"],
                         ready=tcp_listener(port)):
        assert side.returncode == 0 and "=5" in side.stdout and side.errors == [], side


@pytest.mark.parametrize("test", UCX_TESTS)
def test_ucx_perftest_keeps_the_rules(test):
    port = free_tcp_port()
    server = [*UNSET_PAYLOAD, "ucx_perftest", "-p", port]
    client = [*server, "127.0.0.1", "-t", test, "-s", "100000", "-n", "20", "-w", "2"]
    for side in run_pair(server, client, ready=tcp_listener(port), env=UCX_OVER_VERBS):
        assert side.returncode == 0 and beyond_their_own_bugs(side) == [], side
        assert re.search(r"RDMA payload: [1-9]", side.stderr), side
