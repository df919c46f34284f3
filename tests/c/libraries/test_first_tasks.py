"""The first task in the manuals of C libraries, with the lines that `init` proposes and few others."""

import gc
import io
import subprocess
import zlib

import pytest


def test_expat(library):
    x = library(
        "expat", "headers: expat.h\nlibraries: expat\nfrees: XML_ParserFree\nrules: {XML_ParserCreate: {nullable: 1}}\n"
    )
    events = []
    with x.XML_ParserCreate(None) as parser:
        x.XML_SetElementHandler(
            parser, lambda _, *start: events.append(start), lambda _, name: events.append(f"/{name}")
        )
        x.XML_SetCharacterDataHandler(parser, lambda _, text: events.append(text))
        gc.collect()
        assert x.XML_Parse(parser, b"<a k='v'>caf", False) == x.XML_STATUS_OK
        assert x.XML_Parse(parser, "é<b/></c>", True) == x.XML_STATUS_ERROR
        assert (x.XML_ErrorString(x.XML_GetErrorCode(parser)), x.XML_GetErrorLineNumber(parser)) == (
            "mismatched tag",
            1,
        )
    assert events == [("a", ["k", "v"]), "caf", "é", ("b", []), "/b"]
    assert len([name for name in dir(x) if name.startswith("XML_Set") and name.endswith("Handler")]) == 26


def test_libgit2(bindsmith, build, tmp_path):
    bindsmith("init", "git2.h", "--library", "git2", "--module", "c_git", cwd=tmp_path)
    settings, _, proposed = (tmp_path / "c_git.yaml").read_text().partition("and uncomment them.\n")
    lines = [line.removeprefix("# ") for line in proposed.splitlines()]
    g = build(build.preset("c_git", settings.replace("module: c_git\n", "") + "\n".join(["", *lines, ""])))
    g.git_libgit2_init()
    folder = tmp_path / "repository"
    with g.git_repository_init(str(folder), False) as repository:
        author, parents = g.git_signature_now("A. Writer", "writer@example.org"), []
        for text in ("one", "two"):
            (folder / "file").write_text(text)
            index, tree_id, commit_id = g.git_repository_index(repository), g.git_oid(), g.git_oid()
            g.git_index_add_bypath(index, "file")
            g.git_index_write_tree(tree_id, index)
            tree = g.git_tree_lookup(repository, tree_id)
            g.git_commit_create(commit_id, repository, "HEAD", author, author, "UTF-8", text, tree, parents)
            parents = [g.git_commit_lookup(repository, commit_id)]
        assert g.git_commit_message(g.git_commit_parent(parents[0], 0)) == "one"
        with pytest.raises(g.Error, match="'absent' not found") as raised:
            g.git_revparse_single(repository, "absent")
    assert raised.value.code == g.GIT_ENOTFOUND
    assert subprocess.check_output(["git", "log", "--format=%s"], cwd=folder, text=True) == "two\none\n"
    assert g.GIT_CLONE_OPTIONS_INIT.checkout_opts.version == 1
    with pytest.raises(ValueError, match="is no longer valid"):
        g.git_commit_message(parents[0])


def test_zlib_streams(library):
    z = library("zlib", "headers: zlib.h\nlibraries: z\n")
    stream, text, packed = z.z_stream(), b"abc\0" * 500, bytearray(100)
    assert z.deflateInit(stream, z.Z_DEFAULT_COMPRESSION) == z.Z_OK
    stream.next_in, stream.avail_in, stream.next_out, stream.avail_out = text, len(text), packed, len(packed)
    assert (z.deflate(stream, z.Z_FINISH), z.deflateEnd(stream)) == (z.Z_STREAM_END, z.Z_OK)
    assert zlib.decompress(packed[: stream.total_out]) == text


def test_libpng(library):
    p = library("png", "headers: png.h\nlibraries: png\nrules: {png_image_*: {nullable: [colormap, background]}}\n")
    image, again, file = p.png_image(), p.png_image(), io.BytesIO()
    image.version = again.version = p.PNG_IMAGE_VERSION
    image.width, image.height, image.format = 2, 1, p.PNG_FORMAT_RGB
    assert p.png_image_write_to_stdio(image, file, 0, b"abcdef", 0, None)
    assert p.png_image_begin_read_from_stdio(again, io.BytesIO(file.getvalue()))
    again.format = p.PNG_FORMAT_RGBA
    pixels = bytearray(p.PNG_IMAGE_SIZE(again))
    assert p.png_image_finish_read(again, None, pixels, 0, None)
    assert pixels == b"abc\xffdef\xff"


def test_jansson(library):
    j = library("jansson", "headers: jansson.h\nlibraries: jansson\nfrees: json_decref\n")
    error, file = j.json_error_t(), io.StringIO()
    root = j.json_loads('[{"sha": "abc"}]', 0, error)
    assert j.json_is_array(root) and j.json_string_value(j.json_object_get(j.json_array_get(root, 0), "sha")) == "abc"
    j.json_array_append_new(root, j.json_pack("{s:i, s:f}", "a", 1, "b", 0.5))
    j.json_array_append_new(root, j.json_deep_copy(j.json_array_get(root, 0)))
    gc.collect()
    j.json_dumpf(root, file, j.JSON_COMPACT | j.JSON_INDENT(0))
    assert file.getvalue() == '[{"sha":"abc"},{"a":1,"b":0.5},{"sha":"abc"}]'
    assert (j.json_loads("[", 0, error), error.line) == (None, 1)
    before = j.cxx.total_count()
    with j.json_loads("[]", 0, error):
        assert j.cxx.total_count() == before + 1
    with pytest.raises(TypeError, match="needs text"):
        j.json_pack("s", 5)


LMDB = """\
headers: lmdb.h
libraries: lmdb
frees: [mdb_env_close, mdb_txn_abort, mdb_txn_commit, mdb_cursor_close]
rules:
  mdb_{env_create,env_open,txn_begin,txn_commit,dbi_open,put,get}: {fails: result != MDB_SUCCESS, message: mdb_strerror}
  mdb_{txn_begin,dbi_open}: {nullable: [parent, name]}
"""


def test_lmdb(library, tmp_path):
    m = library("lmdb", LMDB)

    def value(data):
        made = m.MDB_val()
        made.mv_data = data
        return made

    with m.mdb_env_create() as environment:
        m.mdb_env_open(environment, str(tmp_path), 0, 0o600)
        writing = m.mdb_txn_begin(environment, None, 0)
        table = m.mdb_dbi_open(writing, None, 0)
        m.mdb_put(writing, table, value(b"key"), value(b"\0value"), 0)
        m.mdb_txn_commit(writing)
        with m.mdb_txn_begin(environment, None, m.MDB_RDONLY) as reading:
            m.mdb_get(reading, table, value(b"key"), found := m.MDB_val())
            assert bytes(found.mv_data) == b"\0value"
            with pytest.raises(m.Error, match="MDB_NOTFOUND"):
                m.mdb_get(reading, table, value(b"other"), found)


PCRE = """\
headers: pcre2.h
defines: PCRE2_CODE_UNIT_WIDTH=8
libraries: pcre2-8
frees: pcre2_{code,match_data}_free_8
rules:
  pcre2_*: {nullable: [pcre2_real_compile_context_8, pcre2_real_general_context_8, pcre2_real_match_context_8]}
"""


def test_pcre2(library):
    p = library("pcre2", PCRE)
    code, _, _ = p.pcre2_compile(b"b(c+)", 5, 0, 0, 0, None)
    found = p.pcre2_match_data_create_from_pattern(code, None)
    assert p.pcre2_match(code, b"abccd", 5, 0, 0, found, None) == 2
    assert [p.pcre2_get_ovector_pointer(found)[index] for index in range(4)] == [1, 4, 2, 4]
    p.pcre2_code_free(code)
    with pytest.raises(ValueError, match="is no longer valid"):
        p.pcre2_code_free(code)
