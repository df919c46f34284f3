# OpenCASCADE's foundation, modeling data and modeling algorithms, as Debian packages them.
# One of their headers includes one of libocct-visualization-dev.
module: occt_cpp
include_dirs: /usr/include/opencascade
headers:
  # libocct-foundation-dev
  - "{BSplCLib, BSplSLib, BVH, Bnd, CSLib, Convert, ElCLib, ElSLib, Expr, ExprIntrp, FSD, GeomAbs, Message,
    NCollection, OSD, PLib, Plugin, Poly, Precision, Quantity, Resource, Standard, StdFail, Storage, TColStd, TColgp,
    TCollection, TShort, TopLoc, Units, UnitsAPI, UnitsMethods, gp, math}{,_*}.hxx"
  # libocct-modeling-data-dev
  - "{Adaptor2d, Adaptor3d, AdvApp2Var, AdvApprox, AppCont, AppDef, AppParCurves, Approx, BRep, BRepAdaptor,
    BRepLProp, BRepTools, BinTools, BndLib, CPnts, Extrema, FEmTool, GC, GCE2d, GCPnts, GProp, Geom, Geom2d,
    Geom2dAdaptor, Geom2dConvert, Geom2dEvaluator, Geom2dLProp, GeomAdaptor, GeomConvert, GeomEvaluator, GeomLProp,
    GeomLib, GeomProjLib, GeomTools, Hermit, IntAna, IntAna2d, LProp, LProp3d, ProjLib, TColGeom, TColGeom2d, TopAbs,
    TopExp, TopTools, TopoDS, gce}{,_*}.hxx"
  # libocct-modeling-algorithms-dev
  - "{AppBlend, ApproxInt, BOPAlgo, BOPDS, BOPTools, BRepAlgo, BRepAlgoAPI, BRepApprox, BRepBlend, BRepBndLib,
    BRepBuilderAPI, BRepCheck, BRepClass, BRepClass3d, BRepExtrema, BRepFeat, BRepFill, BRepFilletAPI, BRepGProp,
    BRepIntCurveSurface, BRepLib, BRepMAT2d, BRepMesh, BRepMeshData, BRepOffset, BRepOffsetAPI, BRepPreviewAPI,
    BRepPrim, BRepPrimAPI, BRepProj, BRepSweep, BRepTopAdaptor, BiTgte, Bisector, Blend, BlendFunc, Bnd, ChFi2d,
    ChFi3d, ChFiDS, ChFiKPart, Contap, Draft, FairCurve, FilletSurf, GccAna, GccEnt, GccInt, Geom2dAPI, Geom2dGcc,
    Geom2dHatch, Geom2dInt, GeomAPI, GeomFill, GeomInt, GeomPlate, HLRAlgo, HLRAppli, HLRBRep, HLRTopoBRep, Hatch,
    HatchGen, IMeshData, IMeshTools, IntCurve, IntCurveSurface, IntCurvesFace, IntImp, IntImpParGen, IntPatch,
    IntPolyh, IntRes2d, IntStart, IntSurf, IntTools, IntWalk, Intf, Intrv, Law, LocOpe, LocalAnalysis, MAT, MAT2d,
    NLPlate, Plate, ShapeAlgo, ShapeAnalysis, ShapeBuild, ShapeConstruct, ShapeCustom, ShapeExtend, ShapeFix,
    ShapeProcess, ShapeProcessAPI, ShapeUpgrade, Sweep, TopBas, TopClass, TopCnx, TopOpeBRep, TopOpeBRepBuild,
    TopOpeBRepDS, TopOpeBRepTool, TopTrans, XBRepMesh}{,_*}.hxx"
  - "!{OSD_WNT, NCollection_AliasedArray}.hxx"
libraries: [TKernel, TKMath, TKG2d, TKG3d, TKGeomBase, TKBRep, TKGeomAlgo, TKTopAlgo, TKPrim, TKBO, TKBool, TKFeat,
  TKFillet, TKHLR, TKMesh, TKOffset, TKShHealing, TKXMesh]
compile_flags: -O1 # the work is done in the libraries

skip:
  - NCollection_StlIterator # the collections are iterable without it
  - operator<<(Standard_OStream &, gp_Pnt) # it writes bytes, and would be str()

rules:
  # Most of the library follows a shape's pointer without looking at it.
  TopoDS_Shape: {requires: "!self.IsNull()", hash: self.HashCode(IntegerLast())}
  TopoDS_Shape::{ShapeType,Free,Locked,Modified,Checked,Orientable,Closed,Infinite,Convex,EmptyCop*}:
    requires: "!self.IsNull()"
  # These fill the shapes that they get by mutable reference. Any other function wants one that is not null.
  "*::Make{Comp*,Container,*Edge,Face*,Shell,Solid,*Vertex,Wire}":
    nullable: [TopoDS_Shape &, TopoDS_Compound &, TopoDS_CompSolid &, TopoDS_Solid &, TopoDS_Shell &, TopoDS_Face &,
      TopoDS_Wire &, TopoDS_Edge &, TopoDS_Vertex &]
  "{BRepTools,BinTools,*_ShapeSet,*_ShapeReader}::Read": &shape {nullable: TopoDS_Shape &}
  "{*_ReShape::Status,BOPAlgo_Tools::{EdgesToWires,WiresToFaces},BRepAlgoAPI_Section::HasAncestorFaceOn?}": *shape
  "{HLRBRep_PolyAlgo::{Hide,Show},NCollection_*Map::Find{,1,FromKey}}": *shape
  ShapeAnalysis_FreeBounds::DispatchWires: {nullable: TopoDS_Compound &}
  "{BRepLib::ExtendFace,BRepOffset_Tool::EnLargeFace}": {nullable: TopoDS_Face &}
  "{BRepAdaptor_CompCurve::Edge,BRepCheck*::SelfIntersect*,ChFi2d_*::Result}": &edge {nullable: TopoDS_Edge &}
  "{BOPTools_AlgoTools::GetEdgeO*,ShapeAnalysis_CheckSmallFace::*Strip*,ShapeFix_*Tool::SplitEdge}": *edge
  "{TopExp::{CommonVertex,Vertices},ShapeAnalysis::FindBounds,BRepOffset_Tool::EdgeVertices}":
    nullable: TopoDS_Vertex &
  TopoDS::*: {nullable: TopoDS_Shape} # the casts

counted:
  Standard_Transient:
    retain: self->IncrementRefCounter()
    release: if (self->DecrementRefCounter() == 0) self->Delete()

containers:
  occt_handle:
    shape: pointer
    templates: opencascade::handle
    at: self.get()
    make: $Self($value)
