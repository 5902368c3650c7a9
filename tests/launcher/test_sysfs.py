"""What the devices show in sysfs, and the stock tools that read it."""

import ipaddress
import os
import re
import shutil
import sys

import pytest

from support.fabric import free_tcp_port, run_on_device, tcp_listener

PORT = "/sys/class/infiniband/mlx4_0/ports/1"
either_link = pytest.mark.parametrize("link", ["roce", "ib"])


def shell(script, *options, **arguments):
    done = run_on_device(["bash", "-ec", script], device_options=options,
                         env={"PATH": f"{os.environ['PATH']}:/usr/sbin"}, **arguments)
    assert done.returncode == 0, done
    return done.stdout


def parts(commands, *options):
    return shell("; echo @@; ".join(commands), *options).split("@@\n")


def values(label, text):
    return re.findall(rf"(?m)^\s*{label}:\s+(.*)$", text)


@pytest.fixture
def diagnostics():
    if not shutil.which("ibstat", path=f"{os.environ['PATH']}:/usr/sbin"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("ibstat is missing: apt-get install infiniband-diags")


@either_link
@pytest.mark.usefixtures("diagnostics")
def test_ibstat_and_ibstatus_agree_with_the_verbs(link):
    verbs, ibstat, ibstatus = parts(["ibv_devinfo -v", "ibstat", "ibstatus mlx4_{0,1}:{1,2}"],
                                    f"--link={link}", "--devices=2", "--ports=2")
    for verbs_label, ibstat_label in [("fw_ver", "Firmware version"), ("port_lid", "Base lid"),
                                      ("sm_lid", "SM lid"), ("port_cap_flags", "Capability mask"),
                                      ("link_layer", "Link layer")]:
        assert values(ibstat_label, ibstat) == values(verbs_label, verbs) != []
    assert values("Node GUID", ibstat) == ["0x" + guid.replace(":", "")
                                           for guid in values("node_guid", verbs)]
    assert set(values("State", ibstat)) == {"Active"} and set(values("Rate", ibstat)) == {"40"}
    assert set(values("state", ibstatus)) == {"4: ACTIVE"} and "unknown" not in ibstatus
    assert [str(int(lid, 16)) for lid in values("base lid", ibstatus)] == values("port_lid", verbs)


@either_link
@pytest.mark.usefixtures("diagnostics")
def test_ibstat_picks_devices_and_ports(link):
    verbs, names, guids, device, port, status = parts(
        ["ibv_devinfo -v", "ibstat -l", "ibstat -p", "ibstat mlx4_1", "ibstat mlx4_1 2",
         "ibstatus mlx4_1:2"], f"--link={link}", "--devices=2", "--ports=2")
    gids = [ipaddress.ip_address(gid) for gid in re.findall(r"GID\[ +0\]:\s+([0-9a-f:]+)", verbs)]
    assert names.split() == ["mlx4_0", "mlx4_1"] and len(set(gids)) == 4
    assert guids.split() == ["0x" + gid.packed[8:].hex() for gid in gids]
    assert values("Port GUID", device) == guids.split()[2:]
    assert values("Port GUID", port) == guids.split()[3:]
    assert values("default gid", status) == [gids[3].exploded]


def test_each_node_leads_to_its_device():
    script = """for verbs in /sys/class/infiniband_verbs/uverbs*; do
                  cat $verbs/ibdev $verbs/dev; ls $verbs/device/infiniband
                  cat $verbs/device/infiniband_verbs/*/ibdev $verbs/device/infiniband/*/node_desc
                done"""
    assert shell(script, "--devices=2").splitlines() == [
        line for index in (0, 1) for line in [f"mlx4_{index}", f"231:{192 + index}",
                                              *[f"mlx4_{index}"] * 2, f"uverbs-run mlx4_{index}"]]


def counters_in(text):
    return {name: int(value) for name, value in re.findall(r"(?m)^\S+/(\w+):(\d+)$", text)}


def pingpong(transport, options):
    port = free_tcp_port()
    command = f"ibv_{transport}_pingpong -p {port} -e {options} >&2"
    return f"{command} & until {tcp_listener(port)}; do sleep 0.01; done; {command} 127.0.0.1; wait $!"


def test_counters_start_at_zero():
    found = counters_in(shell(f"grep . {PORT}/counters/*"))
    assert len(found) == 21 and set(found.values()) == {0}
