"""The tests of this folder again, under ASan and UBSan."""

from pathlib import Path

HERE = Path(__file__).parent


def test_under_the_sanitizers(build):
    build.rerun_sanitized([HERE / "endings.yaml"], sorted(set(HERE.glob("test_*.py")) - {Path(__file__)}))
