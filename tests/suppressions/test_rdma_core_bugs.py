"""The reproducers of docs/rdma-core-bugs.md. No default suppression hides these bugs."""

from support.fabric import rdma_cm_listener, run_on_device, run_pair, valgrind
from support.paths import BUILD
from support.verdict import first_line

SRQ_PADDING = BUILD / "tests/suppressions/srq_padding"


def test_create_srq_branches_on_the_callers_padding():
    done = run_on_device([*valgrind(), SRQ_PADDING])
    assert done.returncode == 0 and len(done.errors) == 1, done
    assert done.errors[0].startswith("Conditional jump") and "ibv_cmd_create_srq" in done.errors[0]


def test_create_srq_is_silent_with_a_zeroed_struct():
    done = run_on_device([*valgrind("--error-exitcode=9"), SRQ_PADDING, "zeroed"])
    assert done.returncode == 0, done


def test_rsockets_send_an_unset_address_and_key():
    """The side that shuts down second may find no need to."""
    rstream = [*valgrind(), "rstream", "-I", "1", "-C", "2", "-S", "64", "-T", "verify"]
    server, client = run_pair([*rstream, "-b", "127.0.0.1"], [*rstream, "-s", "127.0.0.1"],
                              ready=rdma_cm_listener(7471))
    assert server.returncode == client.returncode == 0, (server, client)
    assert {first_line(error) for error in server.errors + client.errors} == {
        f"Syscall param ibv_post_send(wr.rdma.{member}) points to uninitialised byte(s)"
        for member in ("remote_addr", "rkey")}, (server, client)
