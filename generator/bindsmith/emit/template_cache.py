"""Keeps compiled templates in the cache. Jinja's own store has no checksum, so it would run damaged code."""

from jinja2.bccache import Bucket, BytecodeCache

from bindsmith.cache import entry_folder, recall, store


class TemplateCache(BytecodeCache):
    def __init__(self) -> None:
        self._folder = entry_folder("templates", ())

    def load_bytecode(self, bucket: Bucket) -> None:
        if data := recall(self._folder / bucket.key):
            bucket.bytecode_from_string(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        store(self._folder / bucket.key, bucket.bytecode_to_string())
