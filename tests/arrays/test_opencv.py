"""The `opencv` preset, beside Debian's cv2 of the same version."""

import pickle
import runpy
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

SCRIPT = Path(__file__).with_name("opencv_calls.py")
SHARED = runpy.run_path(str(SCRIPT))


@pytest.fixture(scope="module")
def cv(build):
    return build("opencv")


@pytest.fixture(scope="module")
def of_cv2():
    return pickle.loads(subprocess.check_output(["/usr/bin/python3", SCRIPT]))


def test_the_comparison_is_wide_and_fair(cv, of_cv2):
    assert len({call.partition("(")[0] for call in SHARED["CALLS"]}) >= 100
    assert of_cv2[0] == cv.getVersionString()


@pytest.mark.parametrize("call", SHARED["CALLS"])
def test_a_call_gives_what_cv2_gives(cv, of_cv2, call):
    assert SHARED["result_of"](cv, call) == of_cv2[1][call]


def test_the_preset_is_short():
    assert len((Path(__file__).parents[2] / "presets" / "opencv.yaml").read_text().splitlines()) < 150


def test_an_output_may_be_given(cv):
    image, out = np.full((4, 4), 9, np.uint8), np.zeros((4, 8), np.uint8)
    for part in out[:, :4], out[:, ::-2]:
        assert cv.blur(image, (3, 3), dst=part) is part
        assert (part == 9).all()


def test_an_output_of_another_shape_is_refused(cv):
    with pytest.raises(ValueError, match=r"of shape \(2, 2\) and type uint8 into one of shape \(4, 4\)"):
        cv.blur(np.ones((4, 4), np.uint8), (3, 3), dst=np.zeros((2, 2), np.uint8))


def test_drawing_reaches_any_view(cv):
    image = np.zeros((4, 4, 3), np.uint8)
    cv.rectangle(image[..., 1], (0, 0), (1, 0), 255, -1)
    assert np.argwhere(image).tolist() == [[0, 0, 1], [0, 1, 1]]


def test_a_read_only_image_is_not_drawn_on(cv):
    with pytest.raises(TypeError, match="is written to, so it must be a writable array"):
        cv.rectangle(np.frombuffer(bytes(16), np.uint8).reshape(4, 4), (0, 0), (1, 1), 255)


def test_a_wrong_call_raises(cv):
    with pytest.raises(cv.error, match="Sizes of input arguments do not match"):
        cv.add(np.ones((2, 2)), np.ones((5, 5)))


def test_files(cv, tmp_path):
    image, path = np.arange(24, dtype=np.uint8).reshape(2, 4, 3), str(tmp_path / "image.png")
    assert cv.imwrite(path, image)
    np.testing.assert_array_equal(cv.imread(path), image, strict=True)
    np.testing.assert_array_equal(cv.imdecode(Path(path).read_bytes(), cv.IMREAD_COLOR), image, strict=True)


def test_encoded_bytes_are_an_array(cv):
    image = np.arange(16, dtype=np.uint8).reshape(4, 4)
    encoded = cv.imencode(".png", image)[1]
    assert encoded.tobytes().startswith(b"\x89PNG")
    assert np.array_equal(cv.imdecode(encoded, cv.IMREAD_GRAYSCALE), image)


def test_a_point_is_a_sequence_and_takes_a_contours_row(cv):
    image = np.zeros((4, 4), np.uint8)
    cv.circle(image, np.array([[2, 1]], np.int32), 0, 255)
    brightest = cv.minMaxLoc(image)[3]
    assert (len(brightest), brightest[0], brightest[-1], brightest[:]) == (2, 2, 1, (2, 1))


def test_none_is_no_size(cv):
    assert cv.resize(np.zeros((2, 3), np.uint8), None, fx=2, fy=3).shape == (6, 6)


def test_an_algorithm_keeps_no_image(cv):
    clahe, image = cv.createCLAHE(), np.zeros((16, 16), np.uint8)
    alive = weakref.ref(image)
    clahe.apply(image)
    del image
    assert alive() is None


def test_many_images_in_one_call_are_all_let_go(cv):
    images = [np.full((1, 2), number, np.uint8) for number in range(20)]
    alive = [weakref.ref(image) for image in images]
    assert cv.vconcat(images)[:, 0].tolist() == list(range(20))
    images.clear()
    assert [each() for each in alive] == [None] * 20


def test_a_named_mat_is_a_class_that_keeps_a_temporary_array(build):
    text = """
headers: [opencv2/core.hpp]
include_dirs: [/usr/include/opencv4]
libraries: [opencv_core]
namespaces: [cv]
instantiate: {Mat: cv::Mat}
only: [cv::countNonZero, "cv::Mat::Mat", cv::Mat::rows]
"""
    cv, pixels = build(build.preset("named_mat", text)), np.full((200, 200), 7, np.uint8)
    image, alive = cv.Mat(200, 200, 0, pixels), weakref.ref(pixels)
    del pixels
    assert alive() is not None
    assert cv.countNonZero(image) == 200 * image.rows
