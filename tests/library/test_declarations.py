"""The declarations of the libraries' functions, held against their headers and the commands."""

import json
import os
import re
import shlex
import subprocess

import pytest

from support.paths import BUILD, SOURCE

PRELUDE = r"""
#include <infiniband/ib.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_verbs.h>
#include <cstddef>
#include <tuple>
#include "vg-uverbs/contract/library_functions.h"

template <typename Result, typename... Arguments>
std::tuple<Arguments...> arguments_of(Result (*)(Arguments...));
#define OF_SYMBOL(name, ...) using takes_##name = decltype(arguments_of(&name));
#define OF_CONTEXT(name, ...) using takes_##name = decltype(arguments_of(ibv_context_ops::name));
#define OF_EXTENSION(name, ...) using takes_##name = decltype(arguments_of(verbs_context::name));
VERBS_FUNCTIONS(OF_SYMBOL) CM_FUNCTIONS(OF_SYMBOL) CONTEXT_OPERATIONS(OF_CONTEXT)
EXTENDED_OPERATIONS(OF_EXTENSION) OF_EXTENSION(create_cq_ex)

#define TYPE(name, index) std::tuple_element_t<index, takes_##name>
#define ARGUMENT(name, index, size) static_assert(sizeof(TYPE(name, index)) >= size && \
    (sizeof(TYPE(name, index)) == size || std::is_same_v<TYPE(name, index), size_t>));
#define TARGET(name, index, tag) static_assert(std::is_convertible_v<tag*, TYPE(name, index)>);
#define STRUCT(tag, size) static_assert(sizeof(tag) >= size);
#define MEMBER(tag, name, offset, size) \
    static_assert(offsetof(tag, name) == offset && sizeof(tag::name) == size);
#define CONSTANT(name, value) static_assert(name == value);
"""

# They take nothing, or no struct and nothing that a command carries.
UNDECLARED = {"rdma_create_event_channel", "ibv_open_device", "ibv_import_device",
              "verbs_open_device"}


def output_of(program, *arguments):
    return subprocess.run([BUILD / program, *arguments], stdout=subprocess.PIPE, text=True,
                          check=True).stdout


@pytest.fixture(scope="module")
def assertions():
    return output_of("tests/library/header_assertions")


def compiler_errors(text):
    makefile = (BUILD / "Makefile").read_text()
    flags = " ".join(re.findall(r"(?m)^(?:IBVERBS_CFLAGS|RDMACM_CFLAGS|CPPFLAGS) = (.*)", makefile))
    command = [*shlex.split(os.environ.get("CXX", "c++")), *shlex.split(flags), "-std=c++20", "-w",
               f"-I{SOURCE}", "-fsyntax-only", "-xc++", "-"]
    return subprocess.run(command, input=PRELUDE + text, capture_output=True, text=True,
                          check=False).stderr


def test_headers_agree(assertions):
    assert "MEMBER(ibv_global_route, hop_limit, 21, 1)" in assertions
    assert compiler_errors(assertions) == ""


def test_headers_would_contradict_a_mistake():
    mistakes = ["MEMBER(ibv_global_route, hop_limit, 22, 1)", "STRUCT(ibv_ah_attr, 40)",
                "ARGUMENT(ibv_modify_qp, 2, 8)", "TARGET(ibv_create_ah, 1, ibv_qp_attr)",
                "CONSTANT(IBV_QP_AV, 64)"]
    errors = compiler_errors("\n".join(mistakes))
    assert len(re.findall(r"error: static.assert", errors)) == len(mistakes)


def test_every_followed_function_is_declared(assertions):
    followed = re.findall(r"X\((\w+), ",
                          (SOURCE / "vg-uverbs/contract/library_functions.h").read_text())
    assert set(re.findall(r"ARGUMENT\((\w+)", assertions)) == set(followed) - UNDECLARED


def test_commands_and_fields_that_are_named_exist(assertions):
    def named(verb):
        return set(" ".join(re.findall(rf"// {verb} (.*)", assertions)).split())

    listing = json.loads(output_of("bin/uverbs-abi", "list", "--json"))
    commands = [entry["name"] for entry in listing]
    assert named("sends") <= set(commands)
    words = {word for name in commands
             for word in re.findall(r"\w+", output_of("bin/uverbs-abi", "show", name))}
    assert named("sent as") <= words
