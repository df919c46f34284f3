"""What a preset can say that headers cannot."""

import gc
import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PRESET = HERE / "rules.yaml"
HEADER = {"library.hpp": (HERE / "library.hpp").read_text()}


@pytest.fixture(scope="module")
def m(build):
    return build(PRESET)


@pytest.fixture
def alive(m):
    m.Store().sample()
    gc.collect()
    before = m.Counted.alive
    yield lambda: m.Counted.alive - before
    gc.collect()
    assert m.Counted.alive == before


def test_names(m):
    assert (m.Store().arrow(4), m.Item().stock_level) == (4, 1)
    assert not hasattr(m, "Shop")


def test_skip(m, build):
    assert m.Store().open(1) == 1
    with pytest.raises(TypeError):
        m.Store().open("text")
    assert hasattr(m.DoubleBox, "wipe")
    assert not any(
        [hasattr(m.IntBox, "wipe"), hasattr(m.Store, "secret_sauce"), hasattr(m, "detail"), hasattr(m, "leak")]
    )
    report = json.loads((build.sources(PRESET) / "report.json").read_text())
    codes = {entry["symbol"]: entry["code"] for entry in report["skipped"]}
    assert (codes["shop::detail"], codes["shop::leak"]) == ("skipped-by-preset", "needs-skipped-type")


def test_readonly_and_nullable(m):
    with pytest.raises(AttributeError):
        m.Item().price = 1
    assert m.Store().price_of(None) == -1


def test_destroys(m, alive):
    store = m.Store()
    item = store.create()
    tag = item.tag()
    store.discard(item)
    for use in lambda: item.price, lambda: tag.number, lambda: store.discard(item):
        with pytest.raises(ValueError):
            use()
    assert (alive(), store.create().price) == (0, 3)


def test_takes(m, alive):
    store, item = m.Store(), m.Item()
    store.stock(item)
    del store
    assert (item.price, alive()) == (3, 1)


def test_results(m, alive):
    store = m.Store()
    store.create()
    owned, copied, static = store.new_tag(), store.first_tag(), store.sample()
    del store
    assert (alive(), owned.number, copied.number, static.number, m.describe()) == (2, 1, 1, 1, "shop")


def test_keeps(m, alive):
    store = m.Store()
    store.remember(m.Tag())
    gc.collect()
    assert (alive(), store.remembered()) == (1, 1)


def test_class_rules(m):
    class Mine(m.Concrete):
        def fixed(self):
            return 2

    assert (m.Concrete().mixed(), hasattr(m, "Mixin"), m.call_fixed(Mine()), m.Idea.count()) == (5, False, 1, 0)
    with pytest.raises(TypeError):
        m.Idea()


def test_function_and_member_templates(m):
    assert (m.larger(1, 2), m.larger("b", "a"), m.size_of()) == (2, "b", 8)
    assert (m.Store().convert(3), m.Anything(1.0).size) == (1.5, 8)


def test_attributes(m):
    view = m.view_of(123456)
    _ = [m.view_of(n) for n in range(100)]
    assert m.deref(view) == 123456
    with pytest.raises(TypeError):
        m.must_have(None)


def test_a_rule_that_matches_nothing_is_reported(bindsmith, tmp_path):
    output = bindsmith("generate", PRESET, "--out", tmp_path).stderr
    assert "rules.yaml:9: `shop::nothing`" in output
    assert output.count("matches nothing") == 1


def test_allow_list(build):
    m = build(build.preset("allowed", "headers: library.hpp\nonly: [shop::Shop::create, shop::describe]\n", HEADER))
    assert m.Shop().create().price == 3
    assert not any([hasattr(m.Shop, "open"), hasattr(m, "Concrete"), hasattr(m, "call_fixed")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("namespaces: shap", "did you mean `shop`"),
        ("rules: {shop::Shop::discard: {destroys: itme}}", "no parameter `itme`"),
        ("rules: {shop::Item: {name: Tag}}", "both named `Tag`"),
        ("rules: {shop::Shop::create: {name: stock}}", "both named `Shop.stock`"),
        ("instantiate: ['shop::size_of<int>', 'shop::size_of<char>']", "both named `size_of`"),
        ("instantiate: {Item: 'shop::Box<char>'}", "both named `Item`"),
        ("instantiate: ['shop::Bax<char>']", "Box"),
        ("instantiate: ['shop::Box<void>']", "cannot be instantiated"),
        ("skip: ['*']", "binds nothing"),
    ],
)
def test_errors_name_the_preset_and_the_fix(bindsmith, tmp_path, text, message):
    (tmp_path / "wrong.yaml").write_text(f"module: wrong\nheaders: library.hpp\ninclude_dirs: {HERE}\n{text}\n")
    error = bindsmith("generate", "wrong.yaml", cwd=tmp_path, status=2).stderr
    assert message in error
    assert "wrong.yaml:" in error
    assert "fix:" in error
