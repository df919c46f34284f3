"""Debian's tinyxml2, Box2D and pugixml, bound from `module`, `headers` and `libraries` alone."""

import copy
import gc
import json
import pickle
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def preset(name):
    return EXAMPLES / name / f"{name}.yaml"


@pytest.fixture(scope="module")
def xml(build):
    return build(preset("tinyxml2"))


@pytest.fixture(scope="module")
def b2(build):
    return build(preset("box2d"))


@pytest.fixture(scope="module")
def pugi(build):
    return build(preset("pugixml"))


@pytest.mark.parametrize("name", ["tinyxml2", "box2d", "pugixml"])
def test_coverage(build, name):
    report = json.loads((build.sources(preset(name)) / "report.json").read_text())
    functions = [entry for entry in report["skipped"] if entry["kind"] in ("function", "method", "constructor")]
    missed = [
        entry
        for entry in functions
        if entry["code"] not in ("template", "undefined", "protected", "replaced-by-protocol")
    ]
    assert report["totals"]["skipped"] == len(functions)
    assert len(missed) <= 0.05 * (report["totals"]["bound"] + len(missed))
    assert all(entry["reason"] and entry["remedy"] and entry["header"] for entry in report["skipped"])


def parsed(xml, text="<root n='42'><a/><b/></root>"):
    document = xml.XMLDocument()
    assert document.Parse(text) == xml.XML_SUCCESS
    return document


def test_an_element_keeps_its_document_and_no_longer(xml):
    gc.collect()
    before = xml.cxx.total_count()
    element = parsed(xml).RootElement().FirstChildElement().NextSiblingElement()
    gc.collect()
    assert element.Name() == "b"
    assert xml.cxx.total_count() == before + 1
    del element
    assert xml.cxx.total_count() == before


def test_a_deleted_element_raises_and_its_sibling_works(xml):
    root = parsed(xml).RootElement()
    gone, kept = root.FirstChildElement(), root.LastChildElement()
    root.DeleteChild(gone)
    assert kept.Name() == "b"
    with pytest.raises(ValueError, match="is no longer valid"):
        gone.Name()


def test_walking_siblings_makes_no_chain(xml):
    element = parsed(xml, "<r>" + "<a/>" * 200_000 + "</r>").RootElement().FirstChildElement()
    blocks = sys.getallocatedblocks()
    while (following := element.NextSiblingElement()) is not None:
        element = following
    assert sys.getallocatedblocks() - blocks < 1000


def test_a_clone_belongs_to_its_target(xml):
    clone = parsed(xml).RootElement().DeepClone(xml.XMLDocument())
    gc.collect()
    assert clone.FirstChildElement().Name() == "a"


def test_none_is_refused(xml):
    with pytest.raises(TypeError, match="must be XMLNode, not None"):
        parsed(xml).InsertEndChild(None)


def test_attributes(xml):
    root = parsed(xml).RootElement()
    for value, text in (2**40, "1099511627776"), (True, "true"), (0.1, "0.10000000000000001"), ("é", "é"):
        root.SetAttribute("v", value)
        assert root.Attribute("v") == text
    assert root.QueryIntAttribute("n") == root.QueryAttribute("n") == (xml.XML_SUCCESS, 42)
    assert root.Attribute("absent") is None


def test_visitor_and_printer(xml):
    class Names(xml.XMLVisitor):
        def VisitEnter(self, node, *attribute):
            seen.append(node.Value())
            return True

    seen, printer, document = [], xml.XMLPrinter(None, True), parsed(xml)
    document.Accept(Names())
    document.Print(printer)
    assert seen == [None, "root", "a", "b"]
    assert printer.CStr() == '<root n="42"><a/><b/></root>'


def drop_ball(b2, world, height):
    definition, fixture = b2.b2BodyDef(), b2.b2FixtureDef()
    definition.type, definition.position.y = b2.b2_dynamicBody, height
    fixture.shape, fixture.density = b2.b2CircleShape(), 1
    gc.collect()
    fixture.shape.m_radius = 0.5
    body = world.CreateBody(definition)
    body.CreateFixture(fixture)
    return body


def test_a_body_keeps_its_world(b2):
    body = drop_ball(b2, b2.b2World(b2.b2Vec2(0, -10)), 4)
    gc.collect()
    body.GetWorld().Step(0.1, 6, 2)
    assert body.GetPosition().y < 4
    assert isinstance(body.GetFixtureList().GetShape(), b2.b2CircleShape)


def test_a_listener_is_kept(b2):
    class Listener(b2.b2ContactListener):
        def BeginContact(self, contact):
            touching.append((contact.IsTouching(), contact))

    touching, world = [], b2.b2World(b2.b2Vec2(0, 0))
    world.SetContactListener(Listener())
    gc.collect()
    drop_ball(b2, world, 0), drop_ball(b2, world, 0.2)
    world.Step(0.1, 6, 2)
    assert [state for state, _ in touching] == [True]
    with pytest.raises(ValueError, match="is no longer valid"):
        touching[0][1].IsTouching()
    with pytest.raises(TypeError, match="it is not plain data"):
        copy.copy(world)


def test_vectors(b2):
    a = same = b2.b2Vec2(1, 2)
    a += b2.b2Vec2(1, 1)
    assert a is same
    assert repr(a) == repr(copy.copy(a)) == repr(pickle.loads(pickle.dumps(a))) == "b2Vec2(x=2.0, y=3.0)"
    assert (2 * a - a) == a


def test_polygon_from_a_list(b2):
    shape, corners = b2.b2PolygonShape(), [b2.b2Vec2(0, 0), b2.b2Vec2(1, 0), b2.b2Vec2(0, 1)]
    shape.Set(corners, 3)
    shape.Set(corners)
    assert shape.m_count == 3
    with pytest.raises(ValueError, match=r"the count is \d+, but there are only"):
        shape.Set(corners, 4)


def test_handles_keep_their_document(pugi):
    def children():
        document = pugi.xml_document()
        assert document.load_string("<r><a k='1'/><b k='2'/></r>")
        return list(document.child("r").children()), document.select_nodes("//b")

    nodes, found = children()
    gc.collect()
    assert [(node.name(), node.attribute("k").as_int()) for node in nodes] == [("a", 1), ("b", 2)]
    del nodes
    gc.collect()
    assert [item.node().name() for item in found] == ["b"]
    assert not found[0].node().child("absent")
    with pytest.raises(IndexError, match="index 1 is out of range"):
        found[1]


def test_writer_walker_and_exception(pugi):
    class Writer(pugi.xml_writer):
        def write(self, data):
            chunks.append(data)

    class Walker(pugi.xml_tree_walker):
        def for_each(self, node):
            chunks.append(node.name())
            return True

    chunks, document = [], pugi.xml_document()
    document.append_child("r").append_attribute("n").set_value(2**40)
    document.save(Writer(), flags=pugi.format_raw | pugi.format_no_declaration)
    document.traverse(Walker())
    assert chunks == [b'<r n="1099511627776"/>', "r"]
    with pytest.raises(pugi.xpath_exception, match="Unrecognized node test"):
        document.select_nodes("//[")
