"""The data path on other vendors' stock providers. The cases write the devices' completions."""

import re

import pytest

from providers.mock import Mock

PROGRAM = "tests/providers/data_path/cases"
MOCK = Mock(("mlx5", "mlx5_roce", "efa", "irdma", "rxe", "siw", "cxgb4", "hfi1", "mana", "ionic"),
            reuse_keys=True)


@pytest.mark.parametrize("case", MOCK.cases(PROGRAM))
def test_case(case):
    case.check()
    warnings = re.findall("Warning: (?!set address range)", case.result.log)
    assert len(warnings) == case.name.startswith("warned_")
