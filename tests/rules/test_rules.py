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
    assert m.Store().arrow(4) == 4
    assert m.Item().stock_level == 1
    assert not hasattr(m, "Shop")


def test_skip(m, build):
    assert m.Store().open(1) == 1
    with pytest.raises(TypeError, match=r"must be int.*, not str"):
        m.Store().open("text")
    assert hasattr(m.DoubleBox, "wipe")
    assert not any(
        [hasattr(m.IntBox, "wipe"), hasattr(m.Store, "secret_sauce"), hasattr(m, "detail"), hasattr(m, "leak")]
    )
    report = json.loads((build.sources(PRESET) / "report.json").read_text())
    codes = {entry["symbol"]: entry["code"] for entry in report["skipped"]}
    assert codes["shop::detail"] == "skipped-by-preset"
    assert codes["shop::leak"] == "needs-skipped-type"


def test_readonly_and_nullable(m):
    with pytest.raises(AttributeError, match="'price' is read-only"):
        m.Item().price = 1
    assert m.Store().price_of(None) == -1


def test_destroys(m, alive):
    store = m.Store()
    item = store.create()
    tag = item.tag()
    store.discard(item)
    for use in lambda: item.price, lambda: tag.number, lambda: store.discard(item):
        with pytest.raises(ValueError, match="is no longer valid"):
            use()
    assert alive() == 0
    assert store.create().price == 3


def test_takes(m, alive):
    store, item = m.Store(), m.Item()
    store.stock(item)
    del store
    assert item.price == 3
    assert alive() == 1


def test_results(m, alive):
    store = m.Store()
    store.create()
    owned, copied, static = store.new_tag(), store.first_tag(), store.sample()
    del store
    assert alive() == 2
    assert owned.number == 1
    assert copied.number == 1
    assert static.number == 1
    assert m.describe() == "shop"


def test_keeps(m, alive):
    store = m.Store()
    store.remember(m.Tag())
    gc.collect()
    assert alive() == 1
    assert store.remembered() == 1


def test_class_rules(m):
    class Mine(m.Concrete):
        def fixed(self):
            return 2

    assert m.Concrete().mixed() == 5
    assert hasattr(m, "Mixin") is False
    assert m.call_fixed(Mine()) == 1
    assert Mine().has(None) is False  # the rule of its declaration
    assert m.Idea.count() == 0
    with pytest.raises(TypeError, match=r"cannot create a ruled.Idea"):
        m.Idea()


def test_function_and_member_templates(m):
    assert m.larger(1, 2) == 2
    assert m.larger("b", "a") == "b"
    assert m.size_of() == 8
    assert m.Store().convert(3) == 1.5
    assert m.Anything(1.0).size == 8


def test_attributes(m):
    view = m.view_of(123456)
    _ = [m.view_of(n) for n in range(100)]
    assert m.deref(view) == 123456
    with pytest.raises(TypeError, match="must be Item, not None"):
        m.must_have(None)


def test_requirements(m):
    refund = m.Refund()
    with pytest.raises(ValueError, match=r"`refund` does not meet `!self.isNull\(\)`.*rule `nullable`"):
        m.amount_of(refund)
    with pytest.raises(ValueError, match=r"the call requires `!self.isNull\(\)`"):
        refund.read()
    with pytest.raises(ValueError, match=r"`receipt` does not meet"):
        m.renew(refund)
    assert m.is_blank(refund) and refund == m.Receipt(refund)
    m.issue(refund)
    assert (m.amount_of(refund), hash(refund), {refund: 1}[m.Receipt(refund)]) == (7, 7, 1)


def test_none_for_a_small_value(m):
    assert (m.area_of(None), m.area_of((1, 2))) == (12, 2)


def test_a_collection_with_a_capital_size_and_only_constant_iterators(m):
    basket = m.Basket()
    assert not basket
    basket.add(3)
    assert (len(basket), list(basket)) == (1, [3])


def test_a_rule_that_matches_nothing_is_reported(bindsmith, tmp_path):
    output = bindsmith("generate", PRESET, "--out", tmp_path).stderr
    assert "rules.yaml:9: `shop::nothing`" in output
    assert output.count("matches nothing") == 1


def test_a_rule_that_does_not_compile_is_reported(bindsmith, tmp_path):
    rule = "rules: {shop::describe: {requires: nonsense > 0}}"
    (tmp_path / "typo.yaml").write_text(f"module: typo\nheaders: library.hpp\ninclude_dirs: {HERE}\n{rule}\n")
    output = bindsmith("generate", "typo.yaml", cwd=tmp_path).stderr
    assert "typo.yaml:4: `shop::describe` is left out, perhaps for its `requires`" in output
    assert "undeclared identifier 'nonsense'" in output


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
