"""Debian's libraries of other styles, bound with no rules and used as their own tutorials use them."""

import array
import gc
import gzip
import io
import math
import zlib

import pytest


@pytest.fixture(scope="module")
def library(build):
    return lambda name, settings: build(build.preset(f"debian_{name}", settings))


def test_zlib(library, tmp_path):
    z = library("zlib", "headers: zlib.h\nlibraries: z\n")
    text = b"abc\0" * 50
    packed, unpacked = bytearray(z.compressBound(len(text))), bytearray(len(text))
    status, length = z.compress(packed, text)
    assert status == z.Z_OK
    assert zlib.decompress(packed[:length]) == text
    assert z.uncompress(unpacked, packed[:length]) == (z.Z_OK, len(text))
    assert unpacked == text
    assert z.crc32(0, text) == zlib.crc32(text)
    file = z.gzopen(str(tmp_path / "text.gz"), "wb")
    assert z.gzfwrite(text, 4, 50, file) == 50
    with pytest.raises(ValueError, match=r"the count is \d+, but there are only"):
        z.gzfwrite(text, 4, 51, file)
    z.gzclose(file)
    assert gzip.decompress((tmp_path / "text.gz").read_bytes()) == text


def test_cjson(library):
    c = library("cjson", "headers: cjson/cJSON.h\nlibraries: cjson\n")
    root = c.cJSON_Parse('{"name": "x"}')
    c.cJSON_AddItemToObject(root, "sizes", c.cJSON_CreateIntArray(array.array("i", [1, 2])))
    assert c.cJSON_GetObjectItem(root, "name").valuestring == "x"
    assert c.cJSON_PrintUnformatted(root) == '{"name":"x","sizes":[1,2]}'
    assert c.cJSON_Parse("{") is None
    c.cJSON_Delete(root)


def test_snappy(library):
    snappy = library("snappy", "headers: snappy.h\nlibraries: snappy\n")
    text = "abc\0" * 100
    length, packed = snappy.Compress(text)
    assert length < 40
    assert snappy.GetUncompressedLength(packed) == (True, 400)
    assert snappy.Uncompress(packed) == (True, text)


def test_jsoncpp(library):
    json = library("jsoncpp", "headers: json/json.h\npkg_config: jsoncpp\n")
    root = json.Value()
    assert json.parseFromStream(json.CharReaderBuilder(), io.StringIO('{"a": [1, 2]}'), root) == (True, "")
    root["b"]["c"] = "x\0y"
    numbers = root["a"]
    assert root.getMemberNames() == ["a", "b"]
    assert root["b"]["c"].getString() == (True, "x\0y")
    del root
    gc.collect()
    assert [number.asInt() for number in numbers] == [1, 2]
    with pytest.raises(json.LogicError, match="not convertible"):
        json.Value("a").asInt()


def test_a_removed_jsoncpp_member_raises_and_its_neighbour_works(library):
    root = library("jsoncpp", "headers: json/json.h\npkg_config: jsoncpp\n").Value()
    root["a"]["x"], root["b"] = 1, 2
    removed, inside, kept = root["a"], root["a"]["x"], root["b"]
    root.removeMember("a")
    assert kept.asInt() == 2
    for gone in (removed, inside):
        with pytest.raises(ValueError, match="is no longer valid"):
            gone.isNull()


def test_leveldb(library, tmp_path):
    leveldb = library("leveldb", "headers: [leveldb/db.h, leveldb/write_batch.h]\nlibraries: leveldb\n")
    options, batch = leveldb.Options(), leveldb.WriteBatch()
    options.create_if_missing = True
    status, db = leveldb.DB.Open(options, str(tmp_path / "db"))
    assert status.ok()
    leveldb.cxx.adopt(db)
    batch.Put("key", "a\0b")
    assert db.Write(leveldb.WriteOptions(), batch).ok()
    assert db.Get(leveldb.ReadOptions(), "key")[1] == "a\0b"
    assert db.Get(leveldb.ReadOptions(), "other")[0].IsNotFound()
    leveldb.cxx.close(db)


def test_muparser(library):
    mu = library(
        "muparser", "headers: muParser.h\nlibraries: muparser\nonly: [mu::Parser, mu::ParserBase, mu::ParserError]\n"
    )
    parser, x = mu.Parser(), array.array("d", [1])
    parser.DefineVar("x", x)
    parser.SetExpr("2 * x + 1")
    x[0] = 4
    assert parser.Eval() == 9
    parser.SetExpr("1 +")
    with pytest.raises(mu.ParserError, match="Unexpected end"):
        parser.Eval()


def test_imath(library):
    imath = library(
        "imath",
        "headers: [Imath/ImathVec.h, Imath/ImathBox.h]\npkg_config: Imath\nonly: [Imath::V3d, Imath::Box3d]\n",
    )
    x, y, box = imath.V3d(1, 0, 0), imath.V3d(0, 2, 0), imath.Box3d()
    assert x.cross(y) == imath.V3d(0, 0, 2) == 2 * imath.V3d(0, 0, 1)
    assert (x + y).length() == math.sqrt(5)
    box.extendBy(x)
    box.extendBy(y)
    box.max[2] = 4
    assert box.center() == imath.V3d(0.5, 1, 2)
