import numpy as np
import pytest

pytest.importorskip("numba")

from shepherd_ros.support import compiled


@pytest.mark.parametrize(
    ("name", "promised", "expected"),
    [("shepherd_ros.world", False, 4), ("shepherd_ros.world", True, 1), ("my_dog", True, 4)],
)
def test_only_a_module_of_ours_that_says_so_loses_indices_from_the_end(name, promised, expected):
    module = {"__name__": name, "NO_NEGATIVE_INDICES": promised}
    exec("def read(values, i): return values[i] + 10 * values[-1]", module)
    read = compiled.numba.njit(module["read"])
    assert read(np.arange(5)[2:], -1) == expected + 40  # before this view lies the 1
