"""Where mlx4, and so the software device, rightly answers otherwise than rxe."""

import re
from typing import NamedTuple


class Difference(NamedTuple):
    request: str  # a regular expression for "SCENARIO FIELD#OCCURRENCE=VALUE" or "SCENARIO request"
    rxe: str
    mlx4: str
    reason: str

    def covers(self, request, rxe, mlx4):
        return (rxe, mlx4) == (self.rxe, self.mlx4) and re.search(self.request, request)


DIFFERENCES = [
]
