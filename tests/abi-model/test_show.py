"""uverbs-abi list and show, and the command line."""

import json
import re
from collections import Counter

import pytest

from support.fabric import run
from support.paths import SOURCE, UVERBS_ABI


def output(*arguments):
    result = run([UVERBS_ABI, *arguments])
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def as_json(*arguments):
    return json.loads(output(*arguments, "--json"))


def request_fields(*arguments):
    return {field["name"]: field for field in as_json("show", *arguments)["sections"][0]["fields"]}


def test_list_has_all_that_linux_7_3_handles():
    commands = as_json("list")
    kinds = Counter(command["driver"] or command["form"] for command in commands)
    handled = {"write": 35, "extended write": 12, "ioctl": 44, "rdma_cm": 24, "mlx5": 32}
    assert kinds >= Counter(handled)
    lines = output("list").splitlines()[1:]
    assert [line.split()[0] for line in lines] == [command["name"] for command in commands]
    assert ["EX_MODIFY_QP", "extended", "write", "26", "modify_qp"] in map(str.split, lines)


def test_every_listed_name_shows_its_own_command():
    for command in as_json("list"):
        shown = as_json("show", command["name"])
        assert shown["uapi"] == command["uapi"]
        assert all(field["name"] and field["function"]
                   for section in shown["sections"] for field in section["fields"])


@pytest.mark.parametrize("line", [
    r"29 +1 +dest.static_rate +if attr_mask has IBV_QP_AV +copy_ah_attr_from_uverbs",
    r"0 +16 +dest.dgid +if attr_mask has IBV_QP_AV and dest.is_global is set +copy_ah_attr_\w+",
    r"64 +4 +qp_handle +always +modify_qp",
    r"110 +2 +reserved +never +modify_qp",
    r"10 +2 +mlx5.burst_info.reserved +always: must be zero +mlx5_ib_modify_qp",
])
def test_show_gives_offset_size_condition_and_function(line):
    assert re.search(rf"(?m)^ +{line}$", output("show", "MODIFY_QP"))


def test_show_gives_attributes_with_their_ids():
    field = request_fields("QP_CREATE")["cap.max_recv_wr"]
    assert (field["attribute_id"], field["offset"], field["size"]) == (8, 4, 4)
    assert re.search(r"(?m)^ +8 +4 +4 +cap.max_recv_wr +always", output("show", "QP_CREATE"))


def test_show_tells_what_a_driver_leaves_unwritten():
    section, = [section for section in as_json("show", "ALLOC_PD")["sections"]
                if section["driver"] == "mlx4"]
    assert [(field["name"], field["verdict"]) for field in section["fields"]] == [
        ("response.mlx4.pdn", "written"), ("response.mlx4.reserved", "unwritten")]


def test_show_tells_what_is_written_through_a_pointer():
    assert "if attr_mask has IBV_SRQ_MAX_WR: 16 bytes are written" in output("show", "MODIFY_SRQ")


def test_what_is_newer_than_linux_6_12_says_since_when():
    since = {command["name"]: command["since"] for command in as_json("list")}
    assert (since["REG_MR"], since["METHOD_REG_MR"]) == (None, "6.17")
    assert re.search(r"(?m)^METHOD_REG_MR .* \(since Linux 6.17\)$", output("list"))
    assert "UVERBS_OBJECT_MR (since Linux 6.17)\n" in output("show", "METHOD_REG_MR")
    fields = request_fields("CQ_CREATE")
    assert (fields["cqe"]["since"], fields["buf_umem.addr"]["since"]) == (None, "7.2")
    assert re.search(r"(?m) buffer_va .* \(since Linux 6.17\)$", output("show", "CQ_CREATE"))


def test_drivers_gives_id_data_and_methods():
    drivers = {driver["name"]: driver for driver in as_json("drivers")}
    assert (drivers["efa"]["id"], drivers["efa"]["methods"]) == (17, ["EFA_MR_QUERY"])
    assert "create_cq" in drivers["rxe"]["calls_with_data"]
    assert "alloc_pd" not in drivers["rxe"]["calls_with_data"]
    assert "DM_ALLOC" in drivers["mlx5"]["extended_methods"]
    blocks = output("drivers").split("\n\n")
    assert [block.split(":")[0] for block in blocks] == list(drivers)
    assert re.search(r"(?m)^efa: RDMA_DRIVER_EFA = 17\n(  .*\n)*  Methods: +EFA_MR_QUERY$",
                     output("drivers"))


def test_no_driver_leaves_a_call_unaccounted_for():
    assert {driver["name"]: driver["calls_not_decoded"] for driver in as_json("drivers")
            if driver["calls_not_decoded"]} == {}


@pytest.mark.parametrize("name", ["efa", "RDMA_DRIVER_EFA"])
def test_driver_keeps_the_core_and_that_driver(name):
    every = as_json("show", "CREATE_QP")["sections"]
    assert {"efa", "mlx5"} <= {section["driver"] for section in every}
    assert as_json("show", "CREATE_QP", "--driver", name)["sections"] == [
        section for section in every if section["driver"] in (None, "efa")]


def test_a_drivers_exception_is_a_footnote_until_the_driver_is_named():
    footnote = "\n  length is used also if the driver is RDMA_DRIVER_IRDMA.\n"
    assert footnote in output("show", "REREG_MR")
    for driver, when in [("irdma", "always"),
                         ("rxe", "if flags has IBV_REREG_MR_CHANGE_TRANSLATION")]:
        field = request_fields("REREG_MR", "--driver", driver)["length"]
        assert (field["when"], field["exceptions"]) == (when, [])
    assert request_fields("CREATE_SRQ", "--driver", "hns")["srq_limit"]["when"] == (
        "not with this driver")


def test_mask_keeps_the_selected_fields_and_draws_the_bytes():
    text = output("show", "MODIFY_QP", "--mask", "STATE|AV")
    assert "attr_mask = 0x81 (STATE|AV)" in text
    assert re.search(r"qp_state +always", text) and "qkey" not in text and "alt_dest" not in text
    assert ("     0  ???????? ???????? ????UU.. ???UUUUU\n"
            "    32  ........ ........ ........ ........\n"
            "    64  UUUUUUUU ........ ........ ........\n"
            "    96  U....... ........\n") in text


def test_mask_in_json():
    fields = request_fields("MODIFY_QP", "--mask", "STATE|RETRY_CNT")
    assert [fields[name]["verdict"] for name in ("qp_state", "retry_cnt", "qkey")] == [
        "used", "depends", "ignored"]
    request = as_json("show", "MODIFY_SRQ", "--mask", "LIMIT")["sections"][0]
    assert request["byte_map"] == "UUUUUUUU....UUUU"


@pytest.mark.parametrize("mask", ["av,state", "IBV_QP_STATE | IB_QP_AV", "0x81", "129", "1|Av"])
def test_spellings_of_a_mask(mask):
    assert as_json("show", "MODIFY_QP", "--mask", mask)["mask"] == {
        "member": "attr_mask", "value": 0x81}


@pytest.mark.parametrize("given, uapi", [
    ("modify_qp", "IB_USER_VERBS_CMD_MODIFY_QP"),
    ("Modify-Qp", "IB_USER_VERBS_CMD_MODIFY_QP"),
    ("ib_user_verbs_cmd_modify_qp", "IB_USER_VERBS_CMD_MODIFY_QP"),
    ("ibv_modify_qp", "IB_USER_VERBS_CMD_MODIFY_QP"),
    ("ex_modify_qp", "IB_USER_VERBS_EX_CMD_MODIFY_QP"),
    ("create_flow", "IB_USER_VERBS_EX_CMD_CREATE_FLOW"),
    ("UVERBS_METHOD_QUERY_PORT", "UVERBS_METHOD_QUERY_PORT"),
    ("rdma_accept", "RDMA_USER_CM_CMD_ACCEPT"),
    ("MLX5_IB_METHOD_DEVX_OTHER", "MLX5_IB_METHOD_DEVX_OTHER"),
])
def test_spellings_of_a_command(given, uapi):
    assert as_json("show", given)["uapi"] == uapi


@pytest.mark.parametrize("arguments, message", [
    (["show", "modfy_qp"], "no command is called modfy_qp. Did you mean MODIFY_QP?"),
    (["show", "qp_modify"], "Did you mean MODIFY_QP?"),
    (["show", "resolve"], "Did you mean RESOLVE_IP"),
    (["show", "teapot"], "no command is called teapot.\n"),
    (["show", ""], "no command is called"),
    (["show", "MODIFY_QP", "--mask", "STATE|QKY"], "no flag is called QKY. Did you mean QKEY?"),
    (["show", "MODIFY_QP", "--mask", "0x100000000"], "no flag is called 0x100000000"),
    (["show", "MODIFY_QP", "--mask", "|"], "the mask is empty"),
    (["show", "ALLOC_PD", "--mask", "1"], "ALLOC_PD has no mask"),
    (["show", "ALLOC_PD", "--driver", "irdm"], "no driver is called irdm. Did you mean irdma?"),
    (["show"], "COMMAND is required"),
    (["list", "--mask", "1"], "--mask"),
    (["lst"], "lst"),
    ([], "uverbs-abi [OPTIONS]"),
])
def test_bad_usage_names_its_cause(arguments, message):
    result = run([UVERBS_ABI, *arguments])
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_full_disk_is_an_error():
    result = run(["sh", "-c", '"$0" list >/dev/full', UVERBS_ABI])
    assert result.returncode == 2 and "cannot write" in result.stderr


def test_version():
    version = re.search(r"AC_INIT\(\[\w+\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[1]
    assert output("--version") == f"uverbs-abi {version}\n"


def test_the_man_page_has_all_that_help_has():
    page = run(["man", "--warnings", "-l", SOURCE / "abi-model/cli/uverbs-abi.1"],
               env={"LC_ALL": "C"})
    assert (page.returncode, page.stderr) == (0, "")
    subcommands = re.findall(r"(?m)^  ([a-z]+) ", output("--help"))
    assert subcommands == ["list", "drivers", "show", "audit"]
    for subcommand in subcommands:
        assert f"uverbs-abi {subcommand}" in page.stdout
        for option in re.findall(r"--\w+", output(subcommand, "--help")):
            assert option in page.stdout
