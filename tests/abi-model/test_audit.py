"""uverbs-abi audit, on the installed headers and on altered copies of them."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.fabric import run
from support.paths import UVERBS_ABI

BASE_SIZES = {"ib_uverbs_ex_modify_qp": 112, "ib_uverbs_ex_create_qp_resp": 32,
              "ib_uverbs_ex_create_cq_resp": 8, "ib_uverbs_ex_query_device_resp": 176}


@pytest.fixture
def headers(tmp_path):
    return shutil.copytree("/usr/include/rdma", tmp_path / "include/rdma")


def edit(header, pattern, replacement):
    text, count = re.subn(pattern, replacement, header.read_text(), count=1, flags=re.DOTALL)
    assert count == 1
    header.write_text(text)


def audit(*arguments):
    result = run([UVERBS_ABI, "audit", "--json", *arguments])
    assert result.stderr == ""
    report = json.loads(result.stdout)
    assert result.returncode == (1 if report["findings"] else 0), result
    return report


def findings(headers):
    return [f"{found['kind']} {found['name']}" for found in audit(headers.parent)["findings"]]


def test_the_installed_headers_are_covered():
    result = run([UVERBS_ABI, "audit"])
    assert (result.returncode, result.stderr) == (0, ""), result
    assert result.stdout.endswith("The model covers these headers.\n")


def test_an_added_opcode(headers):
    edit(headers / "ib_user_verbs.h",
         r"(\tIB_USER_VERBS_CMD_OPEN_QP),?", r"\1, IB_USER_VERBS_CMD_X")
    result = run([UVERBS_ABI, "audit", headers.parent])
    assert result.returncode == 1
    assert result.stdout.startswith("new opcode: IB_USER_VERBS_CMD_X (value 41)\n")
    assert "lacks or contradicts 1 " in result.stdout


def test_a_moved_member(headers):
    edit(headers / "rdma_user_cm.h",
         r"(__u8 +retry_count;)(\s+)(__u8 +rnr_retry_count;)", r"\3\2\1")
    assert audit(headers.parent)["findings"] == [
        {"kind": "changed member", "name": "rdma_ucm_conn_param.retry_count",
         "detail": "offset 270, size 1; the model has offset 269, size 1"},
        {"kind": "changed member", "name": "rdma_ucm_conn_param.rnr_retry_count",
         "detail": "offset 269, size 1; the model has offset 270, size 1"}]


@pytest.mark.parametrize("header, pattern, replacement, expected", [
    ("rdma_user_cm.h", r"(\tRDMA_USER_CM_CMD_JOIN_MCAST)", r"RDMA_USER_CM_CMD_X, \1",
     ["changed opcode RDMA_USER_CM_CMD_JOIN_MCAST", "new opcode RDMA_USER_CM_CMD_X"]),
    ("ib_user_ioctl_cmds.h", r"(UVERBS_METHOD_QP_DESTROY,)", r"\1 UVERBS_METHOD_QP_X,",
     ["new method UVERBS_METHOD_QP_X"]),
    ("ib_user_ioctl_cmds.h", r"(UVERBS_ATTR_DESTROY_QP_RESP,)", r"\1 UVERBS_ATTR_DESTROY_QP_X,",
     ["new attribute UVERBS_ATTR_DESTROY_QP_X"]),
    ("ib_user_verbs.h", r"(struct ib_uverbs_destroy_qp \{.*?)reserved", r"\1flags",
     ["new member ib_uverbs_destroy_qp.flags"]),
    ("mlx4-abi.h", r"(struct mlx4_ib_resize_cq \{.*?)\}", r"\1 __u64 reserved; }",
     ["new member mlx4_ib_resize_cq.reserved", "grown struct mlx4_ib_resize_cq"]),
    ("mlx5-abi.h", r"(struct mlx5_ib_create_cq \{)", r"struct mlx5_ib_x { __u32 y; }; \1",
     ["new struct mlx5_ib_x"]),
    ("ib_user_verbs.h", r"(struct ib_uverbs_destroy_qp \{.*?)reserved", r"\1reserved7", []),
    ("ib_user_verbs.h", r"(struct ib_uverbs_destroy_qp \{.*?)qp_handle", r"\1other",
     ["new member ib_uverbs_destroy_qp.other"]),
    ("ib_user_ioctl_verbs.h", r"(enum rdma_driver_id \{.*?)\}", r"\1 RDMA_DRIVER_X = 99, }",
     ["new driver RDMA_DRIVER_X"]),
    ("ib_user_ioctl_verbs.h", r"RDMA_DRIVER_SIW,", r"RDMA_DRIVER_SIW = 99, ANOTHER = 18,",
     ["changed driver RDMA_DRIVER_SIW"]),
    ("siw-abi.h", r"(struct siw_uresp_create_cq \{)",
     r"enum a_objects { A }; enum b_methods { B }; enum c_attrs { C }; enum d_flags { D };"
     r"enum { E_METHOD_F }; \1",
     ["new object A", "new method B", "new attribute C", "new method E_METHOD_F"]),
], ids=["renumbered", "method", "attribute", "padding used", "grown", "struct", "padding renamed",
        "member renamed", "driver", "driver renumbered", "a driver's enumerators"])
def test_other_changes(headers, header, pattern, replacement, expected):
    edit(headers / header, pattern, replacement)
    assert findings(headers) == expected


def test_a_header_that_no_driver_has(headers):
    for name in ("x-abi.h", "hfi/x.h", "notes.txt"):
        (headers / name).write_text("#error not to be compiled\n")
    assert findings(headers) == ["new header hfi/x.h", "new header x-abi.h"]


def test_a_member_may_have_its_former_name_or_todays_but_not_another_place(headers):
    header = headers / "efa-abi.h"
    for name in ("comp_mask", "supported_caps"):
        edit(header, r"(struct efa_ibv_alloc_ucontext_cmd \{\s*__u32 )\w+", rf"\1{name}")
        assert findings(headers) == []
    edit(header, r"__u32 supported_caps", "__u16 comp_mask")
    assert findings(headers) == ["changed member efa_ibv_alloc_ucontext_cmd.comp_mask"]


def test_what_the_headers_lack_is_listed_apart_if_it_has_no_since(headers):
    edit(headers / "ib_user_ioctl_cmds.h", r"\tUVERBS_METHOD_REG_DMABUF_MR,[^}]*", "")
    edit(headers / "rdma_user_cm.h", r"struct rdma_ucm_notify \{.*?\};", "")
    report = audit(headers.parent)
    undated = {"UVERBS_METHOD_REG_DMABUF_MR", "struct rdma_ucm_notify"}
    assert undated | {"UVERBS_METHOD_REG_MR"} <= set(report["absent_from_headers"])
    assert undated <= set(report["absent_without_since"])
    assert "UVERBS_METHOD_REG_MR" not in report["absent_without_since"]


def test_older_headers_pass_and_say_what_they_lack(headers):
    edit(headers / "rdma_user_cm.h",
         r"(struct rdma_ucm_accept \{[^}]*)struct rdma_ucm_ece ece;", r"\1")
    report = audit(headers.parent)
    assert report["findings"] == [] and "rdma_ucm_accept.ece" in report["absent_from_headers"]


def query(*arguments):
    return json.loads(run([UVERBS_ABI, *arguments, "--json"]).stdout)


def shown_structs():
    """The fields of every struct that `show` prints, as C would name them."""
    for command in query("list"):
        for section in query("show", command["name"])["sections"]:
            if section["struct"]:
                prefix = rf"^(response\.)?({section['driver']}\.)?"
                named = [(re.sub(prefix, "", field["name"]), field)
                         for field in section["fields"] if not field["within"]]
                # A gap that the compiler leaves has only its driver's name.
                yield section["struct"], [pair for pair in named if pair[0] != section["driver"]]


def test_every_offset_that_show_prints_is_the_compilers(tmp_path):
    """Independent of the audit's own reading of the headers."""
    absent = set(audit()["absent_from_headers"])
    names = ["rdma_user_cm.h", *(name for driver in query("drivers") for name in driver["headers"])]
    source = [f"#include <rdma/{name}>" for name in names
              if Path("/usr/include/rdma", name).exists()]
    for struct, fields in shown_structs():
        for path, field in fields if f"struct {struct}" not in absent else ():
            # Socket addresses are the C library's, and have a unit test.
            if re.search(r"\.(sin6?|sib|ss)_", path) or absent & {
                    f"{struct}.{path}", f"{struct}.{path.split('.')[0]}"}:
                continue
            # A legacy struct inside its extended form keeps its names.
            if field["offset"] < BASE_SIZES.get(struct, 0):
                path = f"base.{path}"
            source.append(f"_Static_assert(__builtin_offsetof(struct {struct}, {path}) == "
                          f"{field['offset']} && sizeof(((struct {struct}*)0)->{path}) == "
                          f"{field['size']}, \"\");")
    assert len(set(source)) > 900
    (tmp_path / "offsets.c").write_text("\n".join(source))
    result = run(["cc", "-fsyntax-only", tmp_path / "offsets.c"])
    assert result.returncode == 0, result.stderr[:2000]


def test_no_member_can_move_unnoticed(headers):
    unmoved = audit(headers.parent)
    for header in headers.glob("*.h"):
        text = header.read_text()
        header.write_text(re.sub(r"(?m)^(struct \w+\s*\{)", r"\1 __u64 inserted[64];", text))
    found = findings(headers)
    assert sum(line.startswith("grown struct") for line in found) == unmoved["structs"] > 200
    moved = {line.split()[-1] for line in found if line.startswith("changed member")}
    reported = {name.split(".")[0] for name in moved}
    checked = 0
    for header in headers.glob("*.h"):
        for struct, body in re.findall(r"(?ms)^struct (\w+)\s*\{(.*?)^\}", header.read_text()):
            if f"grown struct {struct}" not in found:
                continue
            assert struct in reported
            for member in re.findall(r"(?m)^\t\w[\w \t]*[ \t](\w+)(?:\[\w+\])?;", body):
                if not re.match(r"reserved|rsvd|pad|driver_data", member):
                    assert f"{struct}.{member}" in moved
                    checked += 1
    assert checked > 800


@pytest.mark.parametrize("below", ["rdma", "include/uapi/rdma", "."])
def test_finds_the_headers_in_a_tree(tmp_path, below):
    shutil.copytree("/usr/include/rdma", tmp_path / "a tree" / below)
    assert audit(tmp_path / "a tree")["structs"] > 200


def assert_refused(message, *arguments, **more):
    result = run([UVERBS_ABI, "audit", *arguments], **more)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_missing_headers(tmp_path):
    assert_refused("is not a directory", tmp_path / "none")
    assert_refused("has no rdma/ib_user_verbs.h", tmp_path)


def test_headers_that_do_not_compile_or_declare_nothing(headers):
    (headers / "ib_user_verbs.h").write_text("#error broken\n")
    assert_refused("failed on the headers", headers)
    for header in headers.glob("*.h"):
        header.write_text("")
    assert_refused("has no struct ib_uverbs_cmd_hdr", headers)


def test_the_compiler_comes_from_cc(tmp_path):
    assert_refused("the C compiler ($CC, or cc) failed", env={"CC": "no-such-compiler"})
    result = run([UVERBS_ABI, "audit"], env={"CC": "clang -O1", "TMPDIR": str(tmp_path)})
    assert result.stdout == run([UVERBS_ABI, "audit"]).stdout
    assert not list(tmp_path.iterdir())
