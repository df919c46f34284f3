"""What `make matrix` runs with another NumPy, another Python, and the standard library of C++23."""

import sysconfig
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import portable


class Tensor:
    def __init__(self, values):
        self.__class__ = type("Tensor", (Tensor,), {"__dlpack__": staticmethod(values.__dlpack__)})


class Arrays(unittest.TestCase):
    def test_small_and_large_arrays_cross(self):
        for shape in (2, 3), (30, 40):
            values = np.arange(np.prod(shape)).reshape(shape)
            for given in values, values.tolist(), values.astype(float), Tensor(values):
                np.testing.assert_array_equal(portable.transposed(given), values.T.astype(float), strict=True)

    def test_writes_arrive(self):
        values = np.ones((2, 3), np.float32)
        portable.scale(values, 2), portable.scale(Tensor(values.T), 3)
        self.assertEqual(values.sum(), 36)

    def test_threads_share_an_owner_of_arrays(self):
        cloud = portable.Cloud()

        def work(_):
            for _ in range(2000):
                points = cloud.points
                cloud.grow()
                self.assertEqual(portable.transposed(points).sum(), points.size)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))


if sysconfig.get_config_var("Py_GIL_DISABLED"):  # the row that has the newest g++

    class Spans(unittest.TestCase):
        def test_any_order_is_read(self):
            values = np.arange(6.0).reshape(2, 3)
            self.assertEqual([portable.corner(each) for each in (values, values.T, [[1, 2]])], [2, 3, 2])

        def test_a_strided_span_needs_no_copy(self):
            values = np.zeros((6, 6))[1::2, ::3]
            self.assertEqual(portable.address(values), values.ctypes.data)

        def test_writes_arrive_and_fixed_extents_count(self):
            values = np.zeros((2, 3), np.int32)
            portable.mark(values)
            self.assertEqual(values.tolist(), [[0, 0, 7], [0, 0, 0]])
            with self.assertRaisesRegex(TypeError, r"must have the shape \(\*, 3\), not \(3, 2\)"):
                portable.mark(values.T)

        def test_a_result_is_a_live_view(self):
            board = portable.Board()
            board.view()[1, 0] = 9
            self.assertEqual(list(board.cells), [0, 1, 2, 9, 4, 5])

    class Generators(unittest.TestCase):
        def test_a_generator_is_lazy_and_keeps_its_argument(self):
            text = "long enough to be on the heap"
            self.assertEqual(list(portable.repeated(text, 2)), [text] * 2)
            self.assertEqual(next(portable.repeated(text, 2**30)), text)

        def test_a_generator_may_not_point_at_its_own_variables(self):
            self.assertFalse(hasattr(portable, "passing_clouds"))
            self.assertEqual(list(portable.twice(cloud := portable.Cloud())), [cloud] * 2)
