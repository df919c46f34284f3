import pickle

import pytest

GONE = "is no longer valid"


def test_a_handle_is_freed_with_its_last_reference_after_its_children(m):
    cart = m.cart_new(m.shop_open("a"))
    assert m.shop_log() == ""
    del cart
    assert m.shop_log() == "cart;shop;"


def test_with_frees_the_children_first(m):
    with m.shop_open("a") as shop:
        cart = m.cart_new(shop)
        copy = m.cart_copy(cart)
    assert m.shop_log() == "cart;cart;shop;"
    for each in (cart, copy):
        with pytest.raises(ValueError, match=GONE):
            m.cart_pay(each, 1)
    with pytest.raises(ValueError, match=GONE), shop:
        pass


def test_an_explicit_free_frees_once(m):
    with m.shop_open("a") as shop:
        cart = m.cart_new(shop)
        m.shop_free(shop)
        assert m.shop_log() == "cart;shop;"
        for free, handle in ((m.shop_free, shop), (m.cart_free, cart)):
            with pytest.raises(ValueError, match=GONE):
                free(handle)
    del shop, cart, handle
    assert m.shop_log() == ""


def test_a_copy_outlives_the_free_of_its_original(m):
    cart = m.cart_new(m.shop_open("a"))
    m.cart_pay(cart, 5)
    copy = m.cart_copy(cart)
    m.cart_free(cart)
    assert m.cart_total([copy]) == 5


def test_a_free_that_fails_has_still_freed(m):
    shop = m.shop_open("a")
    cart = m.cart_new(shop)
    m.cart_pay(cart, 3)
    with pytest.raises(m.Error, match="code three"):
        m.cart_abandon(cart)
    del cart
    assert m.shop_log() == "cart;"


def test_a_free_in_a_callback_waits_for_the_call(m):
    shop = m.shop_open("a")
    carts = [m.cart_new(shop)]
    during = []
    m.shop_visit(shop, lambda: (m.shop_free(shop), during.append(m.shop_log()), 0)[-1])
    assert (during, m.shop_log(), m.cxx.is_null(carts[0])) == ([""], "cart;shop;", True)


def test_a_free_that_takes_a_pointer_to_the_pointer(m):
    m.tape_alloc()
    tape = m.tape_alloc()
    assert m.tape_free(tape) is None
    assert m.shop_log() == "tape;tape;"
    with pytest.raises(ValueError, match=GONE):
        m.tape_free(tape)
    with pytest.raises(ValueError, match=r"cannot free this shop\.tape: Python made it"):
        m.tape_free(m.tape())


def test_borrowed_results_are_not_owned(m):
    shop = m.shop_open("a")
    cart = m.cart_new(shop)
    assert m.cart_shop(cart) is shop and m.cart_get_shop(cart) is shop
    assert m.shop_log() == ""


def test_each_counted_reference_is_freed_once(m):
    shop = m.shop_open("a")
    first, second = m.ticket_lookup(shop), m.ticket_lookup(shop)
    assert m.ticket_references(first) == 2
    m.ticket_free(first)
    assert m.ticket_references(second) == 1


def test_python_lets_go_of_what_the_library_frees(m):
    shop = m.shop_open("a")
    cart = m.cart_new(shop)
    m.shop_drop_last_cart(shop)
    with pytest.raises(ValueError, match=GONE):
        m.cart_pay(cart, 1)
    del cart
    assert m.shop_log() == "cart;"


def test_with_no_rule_a_pooled_handle_is_not_freed_twice(m):
    status, token = m.token_new(5)
    assert (status, m.token_size(token), m.token_size(m.token_new(None, 6)[1])) == (0, 5, 6)
    m.token_free(token)
    with pytest.raises(ValueError, match=GONE):
        m.token_free(token)


def test_none_is_refused_unless_a_rule_allows_it(m):
    for function in (m.shop_free, m.cart_new, m.tape_free, m.token_size):
        with pytest.raises(TypeError, match="None"):
            function(None)
    shop = m.shop_open("a")
    assert (m.shop_rename(shop, None), m.shop_rename(shop, "b"), m.shop_rename(shop, "b", 2)) == (-4, 4, 2)


def test_a_failure_frees_the_handle_that_it_leaves(m):
    with pytest.raises(m.Error, match=r"^a shop needs a name$") as raised:
        m.shop_open("")
    assert (raised.value.code, m.shop_log()) == (-1, "shop;")
    again = pickle.loads(pickle.dumps(raised.value))
    assert (type(again), again.code, str(again)) == (m.Error, -1, "a shop needs a name")


def test_messages(m):
    shop = m.shop_open("a")
    with pytest.raises(m.Error, match=r"^code three$"):
        m.shop_write(shop, b"")
    with pytest.raises(m.Error, match=r"^five$"):
        m.shop_audit(shop, 5)
    carts = [m.cart_new(shop) for _ in range(3)]
    with pytest.raises(m.Error, match=r"^shop_describe failed with status -2$"):
        m.shop_describe(shop)
    with pytest.raises(m.Error, match=r"^no refunds$"):  # from the shop, which the call was not given
        m.cart_pay(carts[0], -1)
    with pytest.raises(m.Error, match=r"^no carts left$") as raised:
        m.cart_new(shop)
    assert raised.value.code == 12
    with pytest.raises(m.Error, match=r"^it tore$"):
        m.tape_pull(m.tape_alloc(), 9)
    del raised


def test_only_a_result_that_says_more_is_returned(m):
    shop = m.shop_open("a")
    assert (m.cart_pay(m.cart_new(shop), 1), m.tape_pull(m.tape_alloc(), 1), m.shop_audit(shop, 0)) == (None,) * 3
    assert (m.shop_count_carts(shop), m.shop_write(shop, b"abc")) == (0, 3)


def test_a_callbacks_exception_replaces_the_error(m):
    with pytest.raises(ZeroDivisionError):
        m.shop_visit(m.shop_open("a"), lambda: 1 // 0)


def test_text_and_bytes(m):
    shop = m.shop_open("a")
    assert (m.shop_describe(shop), m.shop_motto(shop)) == ("a shop", "café")
    assert (m.shop_dump(shop), m.shop_logo(shop, 3)) == ((b"\0\1\2", 3), b"a\0b")


def test_another_reference_is_freed_on_its_own(m):
    first = m.ticket_lookup(m.shop_open("a"))
    second = m.ticket_ref(first)
    m.ticket_free(first)
    assert m.ticket_references(second) == 1


def test_a_setter_of_a_handle_does_not_keep_it(m):
    m.cart_set_empty(m.cart_new(m.shop_open("a")))
    assert m.shop_log() == "cart;shop;"


def test_a_result_that_may_be_a_value_is_returned(m):
    cart = m.cart_new(m.shop_open("a"))
    m.cart_pay(cart, 5)
    assert m.cart_paid(cart) == 5


def test_a_typedef_of_void_is_a_handle(m):
    till = m.till_new()
    m.till_set_label(till, "".join(["front", " desk"]))
    assert (m.till_add(till, 30), m.till_label(till), m.till_self(till) is till) == (30, "front desk", True)
    assert m.till_ring(till, lambda rung: m.till_add(rung, 1)) == 31
    _, drawer = m.drawer_open(till)
    del till
    assert m.shop_log() == ""
    del drawer
    assert m.shop_log() == "drawer;till;"


def test_a_typedef_of_void_is_freed_once(m):
    with m.till_new() as till:
        _, drawer = m.drawer_open(till)
    m.till_free(other := m.till_new())
    for use in (lambda: m.till_add(till, 1), lambda: m.drawer_close(drawer), lambda: m.till_free(other)):
        with pytest.raises(ValueError, match="is no longer valid"):
            use()
    assert m.shop_log() == "drawer;till;till;"
