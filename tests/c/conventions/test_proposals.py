"""The lines that `init` proposes."""

import pytest
import yaml

HEADER = """
typedef struct lib_store lib_store;
typedef struct lib_node lib_node;
typedef struct lib_txn lib_txn;
typedef int lib_int;
#define LIB_ERROR_FULL (-2)
const char *lib_strerror(int code);
void lib_free(void *);
int lib_store_open(lib_store **out);
void lib_store_free(lib_store *);
int lib_store_offset(const lib_store *);
char *lib_store_print(const lib_store *);
lib_node *lib_node_new(void);
void lib_node_delete(lib_node *);
void lib_node_decref(lib_node *);
lib_int lib_txn_begin(lib_txn **out);
lib_int lib_txn_commit(lib_txn *);
void lib_txn_abort(lib_txn *);
"""


@pytest.fixture
def proposed(bindsmith, tmp_path):
    def read(header):
        definitions = (line.replace(";", "{ throw 0; }") if "(" in line else line for line in header.splitlines())
        (tmp_path / "lib.h").write_text(
            "\n".join(f"inline {line}" if "throw" in line else line for line in definitions)
        )
        bindsmith("init", "lib.h", cwd=tmp_path)
        lines = (tmp_path / "lib.yaml").read_text().partition("and uncomment them.\n")[2].splitlines()
        return yaml.safe_load("\n".join(line.removeprefix("# ") for line in lines))

    return read


def test_frees_statuses_and_texts(proposed):
    found = proposed(HEADER)
    assert found["frees"] == ["lib_store_free", "lib_node_decref", "lib_txn_abort", "lib_txn_commit"]
    assert found["rules"] == {
        "lib_*": {"fails": "result < 0", "message": ["lib_strerror"]},
        "lib_store_offset": {"fails": False},
        "lib_store_print": {"freed_by": "lib_free"},
    }


def test_a_free_beside_a_count_and_a_close_beside_an_init(proposed):
    more = """
void lib_node_free(lib_node *);
typedef struct lib_loop { int state; } lib_loop;
lib_loop *lib_default_loop(void);
int lib_loop_init(lib_loop *);
int lib_loop_close(lib_loop *);
"""
    assert proposed(HEADER + more)["frees"][1:] == [
        "lib_node_decref",
        "lib_node_free",
        "lib_txn_abort",
        "lib_txn_commit",
    ]


def test_a_typedef_of_statuses(proposed):
    rules = proposed(HEADER.replace("lib_int", "lib_status"))["rules"]
    assert rules["lib_status"] == {"fails": "result != 0", "message": ["lib_strerror"]}
    assert "lib_*" not in rules


def test_no_negative_status_is_proposed_without_a_sign_of_one(proposed):
    assert "lib_*" not in proposed(HEADER.replace("(-2)", "2"))["rules"]


def test_a_long_list_is_split(proposed):
    setters = [f"int lib_set_option_number_{number}(int value);" for number in range(100)]
    rules = proposed("\n".join(["#define LIB_OK 0", *setters]))["rules"]
    assert sum(name.count(",") + 1 for name in rules) == len(setters)
    assert max(map(len, rules)) < 200
