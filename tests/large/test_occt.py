"""All of OpenCASCADE's foundation, modeling data and modeling algorithms."""

import gc
import math
import runpy
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "occt" / "drill.py"


@pytest.fixture(scope="module")
def occ(build):
    return build("occt")


def test_the_sample(occ, capsys):
    runpy.run_path(str(EXAMPLE))["main"]()
    volume, surfaces = capsys.readouterr().out.splitlines()
    assert volume == f"volume {1000 - math.pi * 4 * 10:.2f}"
    assert surfaces.split() == ["Geom_CylindricalSurface", *["Geom_Plane"] * 6]


def test_a_handle_is_its_object(occ):
    line = occ.Geom_Line(occ.gp_Pnt(0, 0, 0), occ.gp_Dir(1, 0, 0))
    trimmed = occ.Geom_TrimmedCurve(line, 0, 2)
    assert line.GetRefCount() == 1
    assert type(trimmed.BasisCurve()) is occ.Geom_Line
    edge = occ.BRepBuilderAPI_MakeEdge(line, 0, 2).Edge()
    assert line.GetRefCount() == 2
    del line
    gc.collect()
    assert occ.BRepAdaptor_Curve(edge).Value(2).X() == 2


def test_a_failure_is_an_exception(occ):
    with pytest.raises(occ.Standard_Failure, match="zero norm") as raised:
        occ.gp_Dir(0, 0, 0)
    assert type(raised.value) is occ.Standard_ConstructionError


def test_a_failure_inside_the_libraries_is_one_too(occ):
    with pytest.raises(occ.Standard_DomainError):
        occ.BRepPrimAPI_MakeBox(0, 0, 0).Shape()


def test_collections_are_iterable(occ):
    points = occ.TColgp_Array1OfPnt(1, 3)
    for index in (1, 2, 3):
        points.SetValue(index, occ.gp_Pnt(index, 0, 0))
    assert [point.X() for point in points] == [1, 2, 3]
    assert points[3].X() == 3
    assert str(points[3]).isprintable()
    with pytest.raises(occ.Standard_OutOfRange):
        points.Value(4)


def test_what_is_null_is_refused(occ):
    with pytest.raises(TypeError, match="None"):
        occ.Geom_TrimmedCurve(None, 0, 1)
    with pytest.raises(ValueError, match=r"`E` does not meet `!self.IsNull\(\)`"):
        occ.BRepAdaptor_Curve(occ.TopoDS_Edge())
    with pytest.raises(ValueError, match=r"requires `!self.IsNull\(\)`"):
        occ.TopoDS_Shape().ShapeType()


def test_collections_have_a_length_and_shapes_a_hash(occ):
    faces = occ.TopTools_IndexedMapOfShape()
    assert not faces and not occ.TopTools_ListOfShape()
    occ.TopExp.MapShapes(occ.BRepPrimAPI_MakeBox(1, 1, 1).Shape(), occ.TopAbs_FACE, faces)
    assert len(faces) == len({*faces, *faces}) == 6


def test_a_builder_fills_a_null_shape_but_adds_to_none(occ):
    builder, whole, box = occ.BRep_Builder(), occ.TopoDS_Compound(), occ.BRepPrimAPI_MakeBox(1, 1, 1).Shape()
    with pytest.raises(ValueError, match="does not meet"):
        builder.Add(whole, box)
    with pytest.raises(ValueError, match="does not meet"):
        occ.BRepLib.OrientClosedSolid(occ.TopoDS_Solid())
    builder.MakeCompound(whole)
    builder.Add(whole, box)
    assert whole.NbChildren() == 1
