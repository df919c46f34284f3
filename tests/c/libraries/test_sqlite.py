import gc
from array import array

import pytest


@pytest.fixture
def s(build):
    """Each test frees all that it makes."""
    module = build("sqlite3")
    module.sqlite3_initialize()
    before = module.sqlite3_memory_used()
    yield module
    gc.collect()
    assert module.sqlite3_memory_used() == before


def first_row(s, db, sql):
    query = s.sqlite3_prepare_v2(db, sql)[0]
    assert s.sqlite3_step(query) == s.SQLITE_ROW
    return query


def test_a_duplicate_outlasts_its_statement(s):
    query = first_row(s, s.sqlite3_open(":memory:"), "select 7")
    value = s.sqlite3_value_dup(s.sqlite3_column_value(query, 0))
    s.sqlite3_finalize(query)
    assert s.sqlite3_value_int(value) == 7


def test_the_example(s, example, capsys):
    example("sqlite3/notes.py")["main"]()
    assert capsys.readouterr().out.splitlines() == [
        "row 1 of notes has changed",
        "row 2 of notes has changed",
        "error 19: UNIQUE constraint failed: notes.text",
        "[['café', 'CAFÉ'], ['tea', 'TEA']]",
    ]


def test_text_and_blobs_keep_their_nuls(s):
    with s.sqlite3_open(":memory:") as db:
        query = s.sqlite3_prepare_v2(db, "select ?, ?, ?, ?, null")[0]
        for place, (bind, value) in enumerate(
            [
                (s.sqlite3_bind_text, "é\0x"),
                (s.sqlite3_bind_blob, b"\0\1"),
                (s.sqlite3_bind_text, ""),
                (s.sqlite3_bind_blob, b""),
            ],
            1,
        ):
            bind(query, place, value)
        assert s.sqlite3_step(query) == s.SQLITE_ROW
        assert (s.sqlite3_column_text(query, 0), s.sqlite3_column_blob(query, 1)) == ("é\0x", b"\0\1")
        assert [s.sqlite3_column_type(query, column) for column in (2, 3)] == [s.SQLITE_TEXT, s.SQLITE_BLOB]
        assert (s.sqlite3_column_text(query, 2), s.sqlite3_column_text(query, 4)) == ("", None)
        assert (s.sqlite3_column_blob(query, 3), s.sqlite3_column_blob(query, 4)) == (b"", None)
    with pytest.raises(ValueError, match="is no longer valid"):
        s.sqlite3_step(query)


def test_the_calls_of_the_manual_work_as_written(s):
    db = s.sqlite3_open(":memory:")
    query, rest = s.sqlite3_prepare_v2(db, "select ?; select 2", -1)
    s.sqlite3_bind_text(query, 1, "abc", -1, s.SQLITE_TRANSIENT)
    assert (rest, s.sqlite3_expanded_sql(query)) == (" select 2", "select 'abc';")
    s.sqlite3_finalize(query), s.sqlite3_close(db)
    with pytest.raises(ValueError, match="is no longer valid"):
        s.sqlite3_close(db)


def test_failures(s, tmp_path):
    with pytest.raises(s.Error, match="unable to open database file") as raised:
        s.sqlite3_open(str(tmp_path / "no" / "folder"))
    assert raised.value.code == s.SQLITE_CANTOPEN
    db = s.sqlite3_open(":memory:")
    for call in (s.sqlite3_prepare_v2, s.sqlite3_exec):
        with pytest.raises(s.Error, match='near "selec": syntax error'):
            call(db, "selec 1")
    with pytest.raises(s.Error, match="column index out of range"):
        s.sqlite3_bind_int(s.sqlite3_prepare_v2(db, "select 1")[0], 1, 5)


def test_rows_through_a_callback(s):
    rows = []
    s.sqlite3_exec(s.sqlite3_open(":memory:"), "select 1 a, null b", lambda *row: rows.append(row) or 0)
    assert rows == [(["1", None], ["a", "b"])]


def test_an_aggregate_and_a_collation(s):
    db, seen = s.sqlite3_open(":memory:"), []
    s.sqlite3_exec(db, "create table t (x); insert into t values ('ccc'), ('a'), ('bb')")
    s.sqlite3_create_function(
        *(db, "joined", 1, s.SQLITE_UTF8, None, None),
        lambda _, values: seen.append(s.sqlite3_value_text(values[0])),
        lambda context: s.sqlite3_result_text(context, "+".join(seen)),
    )
    s.sqlite3_create_collation(db, "longest", s.SQLITE_UTF8, lambda left, right: len(right) - len(left))
    query = first_row(s, db, "select joined(x) from (select x from t order by x collate longest limit 3)")
    assert s.sqlite3_column_text(query, 0) == "ccc+bb+a"


def test_an_exception_in_a_function_reaches_the_caller(s):
    db = s.sqlite3_open(":memory:")
    s.sqlite3_create_function(db, "broken", 0, s.SQLITE_UTF8, None, lambda *_: 1 // 0)
    with pytest.raises(ZeroDivisionError, match="by zero"):
        first_row(s, db, "select broken()")


def test_an_exception_in_a_callback_fails_the_statement(s):
    db = s.sqlite3_open(":memory:")
    s.sqlite3_exec(db, "create table t (x)")
    s.sqlite3_create_function(db, "broken", 0, s.SQLITE_UTF8, None, lambda *_: 1 // 0)
    for sql, authorizer in (("insert into t values (broken())", None), ("drop table t", lambda *_: 1 // 0)):
        s.sqlite3_set_authorizer(db, authorizer)
        with pytest.raises(ZeroDivisionError, match="by zero"):
            s.sqlite3_exec(db, sql)
    s.sqlite3_set_authorizer(db, None)
    assert s.sqlite3_column_int(first_row(s, db, "select count(*) from t"), 0) == 0


def test_a_commit_hook_may_refuse(s):
    db = s.sqlite3_open(":memory:")
    s.sqlite3_commit_hook(db, lambda: 1)
    with pytest.raises(s.Error, match="constraint failed"):
        s.sqlite3_exec(db, "create table t (x)")


def test_the_options_of_a_connection_have_their_types(s):
    db, enabled = s.sqlite3_open(":memory:"), array("i", [0])
    s.sqlite3_db_config(db, s.SQLITE_DBCONFIG_ENABLE_FKEY, 1, enabled)
    assert enabled[0] == 1
    with pytest.raises(TypeError, match=r"argument 2 of `\.\.\.` must be a bound object or a buffer, not int"):
        s.sqlite3_db_config(db, s.SQLITE_DBCONFIG_ENABLE_FKEY, 1, 1)


def test_a_format(s):
    assert s.sqlite3_mprintf("%Q, %Q, %lld", "it's", None, 2**40) == f"'it''s', NULL, {2**40}"
    with pytest.raises(ValueError, match="`%z` is not supported"):
        s.sqlite3_mprintf("%z", "which SQLite would free")
