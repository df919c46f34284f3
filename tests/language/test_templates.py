def test_members_of_an_instantiation(m):
    v = m.Vec3(3)
    assert v.first() == 3
    assert v.z() == 3
    assert v.scaled() == 18
    assert v.scaled(1) == 9
    assert v.along(m.Vec3.Axis.y) == 3
    assert v.ends().b == 3
    assert m.Vec3.dimensions == 3
    assert m.Vec3.twice == 6
    assert list(m.Vec2.ones().values) == [1, 1]


def test_an_enum_that_no_signature_needs(m):
    assert m.Vec3.row_major == 3
    assert m.Vec2.Order.row_major == 2


def test_an_ill_formed_member_is_left_out_of_that_instantiation_alone(m, skipped):
    assert not hasattr(m.Vec2, "z")
    assert not hasattr(m.Vec3, "w")
    assert m.needed().w() == 1.5
    assert skipped["lib::Vec<int, 3>::w() const"]["code"] == "ill-formed"


def test_operator_templates(m):
    assert m.Vec3(1) + m.Vec3(2) == m.Vec3(3)
    assert str(m.Vec2(1.5)) == "vec 1.5"


def test_specializations(m):
    assert m.IntTraits.name() == "int"
    assert m.PointerTraits.name() == "pointer"


def test_endless_instantiation_ends(m, skipped):
    assert m.Nested().deeper().level() == 1
    assert any(entry["code"] == "instantiation-limit" for entry in skipped.values())


def test_templates_are_reported(skipped):
    assert skipped["lib::NeverUsed"]["code"] == "incomplete-type"
    assert skipped["lib::Unused"]["code"] == skipped["lib::Vec<double>::as"]["code"] == "template"
