import ctypes
import errno
import gc
import io
import os

import numpy as np
import pytest

WIDTH, HEIGHT = 48, 32
COLOURS = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]


@pytest.fixture(scope="module")
def av(build):
    module = build("ffmpeg")
    module.av_log_set_level(module.AV_LOG_ERROR)
    return module


@pytest.fixture(scope="module")
def sample(av, example):
    return example("ffmpeg/frames.py")


@pytest.fixture(scope="module")
def video(av, sample, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("video") / "colours.avi")
    codec, container = (
        av.avcodec_find_encoder(av.AV_CODEC_ID_MPEG4),
        av.avformat_alloc_output_context2(None, None, path),
    )
    encoder, stream = av.avcodec_alloc_context3(codec), av.avformat_new_stream(container)
    encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, av.AV_PIX_FMT_YUV420P
    encoder.time_base = stream.time_base = av.AVRational(1, 25)
    av.avcodec_open2(encoder, codec)
    av.avcodec_parameters_from_context(stream.codecpar, encoder)
    container.pb = av.avio_open(path, av.AVIO_FLAG_WRITE)
    av.avformat_write_header(container)
    scaler = av.sws_getContext(WIDTH, HEIGHT, av.AV_PIX_FMT_RGB24, WIDTH, HEIGHT, encoder.pix_fmt, av.SWS_BILINEAR)
    packet = av.av_packet_alloc()

    def encode(frame):
        av.avcodec_send_frame(encoder, frame)
        while av.avcodec_receive_packet(encoder, packet) == 0:
            av.av_packet_rescale_ts(packet, encoder.time_base, stream.time_base)
            av.av_interleaved_write_frame(container, packet)

    for number, colour in enumerate(COLOURS):
        rgb, yuv = av.av_frame_alloc(), av.av_frame_alloc()
        rgb.width, rgb.height, rgb.format = WIDTH, HEIGHT, av.AV_PIX_FMT_RGB24
        av.av_frame_get_buffer(rgb, 0)
        sample["pixels"](rgb, 0, HEIGHT, 3 * WIDTH)[:] = colour * WIDTH
        av.sws_scale_frame(scaler, yuv, rgb)
        yuv.pts = number
        encode(yuv)
    encode(None)
    av.av_write_trailer(container)
    av.avio_close(container.pb)
    return path


def test_the_example_decodes_what_was_encoded(sample, video):
    images = list(sample["rgb_frames"](video))
    gc.collect()
    assert [image.shape for image in images] == [(HEIGHT, WIDTH, 3)] * len(COLOURS)
    assert np.abs(np.array([image.mean(axis=(0, 1)) for image in images]) - COLOURS).max() < 6


class Totals(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "arena a b c mapped d e in_use f g".split()]


def allocated_bytes():
    gc.collect()
    totals = ctypes.CFUNCTYPE(Totals)(("mallinfo2", ctypes.CDLL(None)))()
    return totals.in_use + totals.mapped


def test_a_thousand_rounds_leak_nothing(sample, video):
    def after(rounds):
        assert sum(len(list(sample["rgb_frames"](video))) for _ in range(rounds)) == len(COLOURS) * rounds
        return allocated_bytes(), len(os.listdir("/proc/self/fd"))

    (memory, files), (later_memory, later_files) = after(500), after(1000)
    assert later_files == files
    assert later_memory - memory < 16_000  # less than the smallest block a round


def test_a_failure_has_its_code_and_message(av, tmp_path):
    with pytest.raises(av.Error, match="No such file or directory") as raised:
        av.avformat_open_input(str(tmp_path / "absent.avi"))
    assert raised.value.code == av.AVERROR(errno.ENOENT)


def test_options_and_initializers(av):
    options = av.av_dict_set(None, "a", "1", 0)
    assert av.av_dict_get(av.av_dict_set(options, "b", "2", 0), "a", None, 0).value == "1"
    assert (av.AV_CHANNEL_LAYOUT_STEREO.nb_channels, av.AV_TIME_BASE_Q.den) == (2, av.AV_TIME_BASE)


def read_through_python(av, file, size):
    def read(buffer):
        return file.readinto(buffer) or av.AVERROR_EOF

    container, packet, count = av.avformat_alloc_context(), av.av_packet_alloc(), 0
    container.pb = av.avio_alloc_context(bytearray(size), 0, read, None, None)
    container, _ = av.avformat_open_input(container, "", None)
    while av.av_read_frame(container, packet) == 0:
        count += 1
        av.av_packet_unref(packet)
    return count


@pytest.mark.parametrize("size", [64, 4096])
def test_custom_input(av, video, size):
    with open(video, "rb") as file:
        data = file.read()
    assert read_through_python(av, io.BytesIO(data), size) == len(COLOURS)
    before = allocated_bytes()
    for _ in range(200):
        read_through_python(av, io.BytesIO(data), size)
    assert allocated_bytes() - before < 100_000


def test_custom_output(av):
    file = io.BytesIO()
    with av.avio_alloc_context(bytearray(4), 1, None, file.write, None) as output:
        av.avio_write(output, b"more than four")
        av.avio_flush(output)
        with pytest.raises(ValueError, match="av_class"):
            av.avio_close(output)
    assert file.getvalue() == b"more than four"
