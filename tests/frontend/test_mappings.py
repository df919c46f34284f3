"""The translation units that stay alive do not each keep the precompiled header resident."""

import mmap
import re
from pathlib import Path

from bindsmith.platform.memory import read_only_mappings

CONTENTS = b"x" * (1 << 20)


def resident_kilobytes(file):
    return int(re.search(rf"{re.escape(str(file))}\n(?:.*\n)*?Rss: +(\d+)", Path("/proc/self/smaps").read_text())[1])


def test_a_mapping_that_is_paged_out_keeps_its_contents(tmp_path):
    file = tmp_path.resolve() / "a header.pch"
    file.write_bytes(CONTENTS)
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        assert mapped[:] == CONTENTS
        assert resident_kilobytes(file) == len(CONTENTS) // 1024
        (mapping,) = read_only_mappings(file)
        mapping.page_out()
        assert resident_kilobytes(file) == 0
        assert mapped[:] == CONTENTS


def test_a_private_copy_that_could_be_written_is_left_alone(tmp_path):
    file = tmp_path / "header.pch"
    file.write_bytes(CONTENTS)
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_COPY):
        assert read_only_mappings(file) == set()
