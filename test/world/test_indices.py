import numpy as np
import pytest

pytest.importorskip("numba")

from shepherd_ros.support import compiled


@pytest.mark.parametrize(("promised", "expected"), [(False, 4), (True, 1)])
def test_only_a_module_that_says_so_loses_indices_from_the_end(promised, expected):
    module = {"NO_NEGATIVE_INDICES": promised}
    exec("def read(values, i): return values[i] + 10 * values[-1]", module)
    read = compiled.numba.njit(module["read"])
    assert read(np.arange(5)[2:], -1) == expected + 40  # before this view lies the 1
