import numpy as np
import pytest

from analyzer.support.arrays import narrowed, ranges, ranked, sorted_with_order


def test_ranges_lie_end_to_end():
    sizes = np.array([2, 0, 3], np.uint8)
    assert ranges(sizes).tolist() == [0, 1, 0, 1, 2]
    assert ranges(sizes, np.array([7, 1, 300])).tolist() == [7, 8, 300, 301, 302]
    assert ranges(sizes[:0]).tolist() == []


@pytest.mark.parametrize("size", [0, 1, 255, 256, 257])
@pytest.mark.parametrize("bits", [3, 54, 55, 56, 63, 90])
def test_keys_of_any_width_are_sorted_and_ranked(size, bits):
    listed = [2**bits - 1 - 2 ** (bits - 3) * int(each) for each in np.random.default_rng(size).integers(8, size=size)]
    keys = np.array(listed, np.int64 if bits < 64 else object)
    in_order, order = sorted_with_order(keys)
    assert (in_order.tolist(), order.tolist()) == (sorted(listed), sorted(range(size), key=listed.__getitem__))
    distinct, ranks = ranked(keys)
    assert distinct.tolist() == sorted(set(listed))
    assert distinct[ranks].tolist() == listed


@pytest.mark.parametrize(
    ("numbers", "size"), [([], 1), ([-128, 127], 1), ([128], 2), ([-129], 2), ([2**31], 8), ([-(2**63), 2**63 - 1], 8)]
)
def test_numbers_are_narrowed_without_loss(numbers, size):
    narrow = narrowed(np.array(numbers, np.int64))
    assert (narrow.tolist(), narrow.itemsize, narrow.dtype.kind) == (numbers, size, "i")
