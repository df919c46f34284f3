# Eigen 3.3 and later.
containers:
  eigen_matrix:
    shape: array
    templates: [Eigen::Matrix, Eigen::Array]
    namespace: Eigen
    data: self.data()
    extents: &extents [self.rows(), self.cols()]
    strides: &strides [self.rowStride(), self.colStride()]
    fixed: &fixed [$Self::RowsAtCompileTime, $Self::ColsAtCompileTime]
    accepts: >-
      bs::Size($shape[0]) <= bs::Size($Self::MaxRowsAtCompileTime) &&
      bs::Size($shape[1]) <= bs::Size($Self::MaxColsAtCompileTime)
    resize: self.resize($shape[0], $shape[1])
    vectors: true
    overlays: true
    alignment: EIGEN_MAX_ALIGN_BYTES

  eigen_map: &eigen_map
    shape: array
    templates: Eigen::Map
    first_argument: &dense "*Eigen::[MA][ar][tr][ra][iy]*"
    element: &element std::remove_pointer_t<$Self::PointerType>
    data: self.data()
    extents: *extents
    strides: *strides
    fixed: *fixed
    vectors: true
    wrap: $Self($data, $shape[0], $shape[1], eigen_stride<$2, $Self::IsRowMajor>($strides))
    alignment: $1 & Eigen::AlignedMask
    helpers: &stride |
      template <class Stride, bool is_row_major> static Stride eigen_stride(const long *strides) {
          constexpr long fixed_outer = Stride::OuterStrideAtCompileTime, fixed_inner = Stride::InnerStrideAtCompileTime;
          long outer = fixed_outer == Eigen::Dynamic ? strides[!is_row_major] : fixed_outer;
          long inner = fixed_inner == Eigen::Dynamic ? strides[is_row_major] : fixed_inner;
          if constexpr (std::is_constructible_v<Stride, long, long>) return Stride(outer, inner);
          else return Stride(fixed_outer ? outer : inner);
      }

  eigen_ref:
    shape: array
    templates: Eigen::Ref
    first_argument: *dense
    element: *element
    data: self.data()
    extents: *extents
    strides: *strides
    fixed: *fixed
    vectors: true
    wrap: $Self(Eigen::Map<$0, $1, $2>($data, $shape[0], $shape[1], eigen_stride<$2, $Self::IsRowMajor>($strides)))
    alignment: $1 & Eigen::AlignedMask
    helpers: *stride

  eigen_block:
    shape: array
    templates: &parts
      [Eigen::Block, Eigen::VectorBlock, Eigen::Transpose, Eigen::Diagonal, Eigen::ArrayWrapper, Eigen::MatrixWrapper]
    when: $Self::Flags & Eigen::DirectAccessBit
    element: std::conditional_t<($Self::Flags & Eigen::LvalueBit) != 0, $Self::Scalar, const $Self::Scalar>
    data: self.data()
    extents: *extents
    strides: *strides
    fixed: *fixed
    vectors: true
    owns: false

  eigen_part_of_expression:
    shape: expression
    templates: *parts
    element: $Self::PlainObject

  eigen_expression:
    shape: expression
    templates:
      - Eigen::CwiseNullaryOp
      - Eigen::CwiseUnaryOp
      - Eigen::CwiseUnaryView
      - Eigen::CwiseBinaryOp
      - Eigen::CwiseTernaryOp
      - Eigen::Homogeneous
      - Eigen::IndexedView
      - Eigen::Inverse
      - Eigen::PartialReduxExpr
      - Eigen::Product
      - Eigen::Replicate
      - Eigen::Reshaped
      - Eigen::Reverse
      - Eigen::Select
      - Eigen::Solve
    element: $Self::PlainObject

  eigen_special_matrix:
    shape: expression
    templates: [Eigen::DiagonalMatrix, Eigen::DiagonalWrapper, Eigen::TriangularView, Eigen::SelfAdjointView]
    element: $Self::DenseMatrixType

  eigen_tensor:
    shape: array
    templates: Eigen::Tensor
    data: self.data()
    rank: $Self::NumIndices
    extents: self.dimension($i)
    column_major: &tensor_order int($Self::Layout) == int(Eigen::ColMajor)
    resize: self.resize(eigen_dimensions<$Self>($shape))
    overlays: true
    alignment: EIGEN_MAX_ALIGN_BYTES
    helpers: &dimensions |
      template <class Tensor> static auto eigen_dimensions(const long *shape) {
          Eigen::DSizes<typename Tensor::Index, Tensor::NumIndices> dimensions;
          for (int axis = 0; axis < Tensor::NumIndices; ++axis) dimensions[axis] = shape[axis];
          return dimensions;
      }

  eigen_fixed_tensor:
    shape: array
    templates: Eigen::TensorFixedSize
    data: self.data()
    rank: $Self::NumIndices
    extents: self.dimensions()[$i]
    fixed: $1()[$i]
    column_major: *tensor_order
    make: $Self()
    overlays: true

  eigen_tensor_map:
    shape: array
    templates: Eigen::TensorMap
    first_argument: "*Eigen::Tensor<*"
    element: std::remove_pointer_t<$Self::StoragePointerType>
    data: self.data()
    rank: $Self::NumIndices
    extents: self.dimension($i)
    column_major: *tensor_order
    wrap: $Self($data, eigen_dimensions<$Self>($shape))
    alignment: "$1 & Eigen::Aligned ? EIGEN_MAX_ALIGN_BYTES : 1"
    helpers: *dimensions

  eigen_sparse_matrix:
    shape: sparse
    templates: Eigen::SparseMatrix
    index_type: $2
    column_major: "!$Self::IsRowMajor"
    extents: *extents
    compress: self.makeCompressed()
    data: self.valuePtr()
    indices: self.innerIndexPtr()
    starts: self.outerIndexPtr()
    make: $Self(Eigen::Map<const $Self>($shape[0], $shape[1], $n, $starts, $indices, $data))

  # Nearly all the members of these are templates, so each lists what Python can call.
  eigen_quaternion:
    shape: class
    templates: Eigen::Quaternion
    plain: true
    aliases: [Eigen::Quaterniond, Eigen::Quaternionf]
    members:
      - explicit $Self($0 w, $0 x, $0 y, $0 z)
      - explicit $Self(const $Self::Coefficients &coeffs)
      - explicit $Self(const $Self::Matrix3 &rotation)
      - explicit $Self(const Eigen::AngleAxis<$0> &rotation)
      - static $Self Identity()
      - static $Self UnitRandom()
      - static $Self FromTwoVectors(const $Self::Vector3 &a, const $Self::Vector3 &b)
      - $0 w() const
      - $0 x() const
      - $0 y() const
      - $0 z() const
      - $Self::Vector3 vec() const
      - $Self::Coefficients &coeffs()
      - const $Self::Coefficients &coeffs() const
      - $Self::Matrix3 toRotationMatrix() const
      - $Self::Matrix3 matrix() const
      - $0 norm() const
      - $0 squaredNorm() const
      - void normalize()
      - void setIdentity()
      - $Self normalized() const
      - $Self inverse() const
      - $Self conjugate() const
      - $Self slerp($0 t, const $Self &other) const
      - $0 dot(const $Self &other) const
      - $0 angularDistance(const $Self &other) const
      - bool isApprox(const $Self &other) const
      - bool isApprox(const $Self &other, $0 precision) const
      - $Self operator*(const $Self &other) const
      - $Self::Vector3 operator*(const $Self::Vector3 &vector) const

  eigen_angle_axis:
    shape: class
    templates: Eigen::AngleAxis
    plain: true
    aliases: [Eigen::AngleAxisd, Eigen::AngleAxisf]
    members:
      - explicit $Self($0 angle, const $Self::Vector3 &axis)
      - explicit $Self(const Eigen::Quaternion<$0> &rotation)
      - explicit $Self(const $Self::Matrix3 &rotation)
      - static $Self Identity()
      - $0 angle() const
      - $Self::Vector3 &axis()
      - const $Self::Vector3 &axis() const
      - $Self::Matrix3 toRotationMatrix() const
      - $Self::Matrix3 matrix() const
      - $Self inverse() const
      - bool isApprox(const $Self &other) const
      - Eigen::Quaternion<$0> operator*(const $Self &other) const
      - Eigen::Quaternion<$0> operator*(const Eigen::Quaternion<$0> &other) const
      - $Self::Vector3 operator*(const $Self::Vector3 &vector) const

  eigen_rotation_2d:
    shape: class
    templates: Eigen::Rotation2D
    plain: true
    aliases: [Eigen::Rotation2Dd, Eigen::Rotation2Df]
    members:
      - explicit $Self($0 angle)
      - explicit $Self(const $Self::Matrix2 &rotation)
      - static $Self Identity()
      - $0 angle() const
      - $0 smallestAngle() const
      - $Self::Matrix2 toRotationMatrix() const
      - $Self::Matrix2 matrix() const
      - $Self inverse() const
      - $Self slerp($0 t, const $Self &other) const
      - bool isApprox(const $Self &other) const
      - $Self operator*(const $Self &other) const
      - $Self::Vector2 operator*(const $Self::Vector2 &vector) const

  eigen_translation:
    shape: class
    templates: Eigen::Translation
    plain: true
    aliases: [Eigen::Translation2d, Eigen::Translation2f, Eigen::Translation3d, Eigen::Translation3f]
    members:
      - explicit $Self(const $Self::VectorType &vector)
      - static $Self Identity()
      - $Self::VectorType &vector()
      - const $Self::VectorType &vector() const
      - $Self inverse() const
      - bool isApprox(const $Self &other) const
      - $Self operator*(const $Self &other) const
      - $Self::VectorType operator*(const $Self::VectorType &point) const

  eigen_transform:
    shape: class
    templates: Eigen::Transform
    plain: true
    array: matrix
    aliases:
      [Eigen::Isometry2d, Eigen::Isometry2f, Eigen::Isometry3d, Eigen::Isometry3f,
       Eigen::Affine2d, Eigen::Affine2f, Eigen::Affine3d, Eigen::Affine3f,
       Eigen::AffineCompact2d, Eigen::AffineCompact2f, Eigen::AffineCompact3d, Eigen::AffineCompact3f,
       Eigen::Projective2d, Eigen::Projective2f, Eigen::Projective3d, Eigen::Projective3f]
    members:
      - $Self(const $Self::MatrixType &matrix)
      - explicit $Self(const $Self::LinearMatrixType &linear)
      - explicit $Self(const std::conditional_t<$1 == 3, Eigen::Quaternion<$0>, Eigen::Rotation2D<$0>> &rotation)
      - static $Self Identity()
      - void setIdentity()
      - $Self::MatrixType &matrix()
      - const $Self::MatrixType &matrix() const
      - $Self::LinearPart linear()
      - $Self::ConstLinearPart linear() const
      - $Self::TranslationPart translation()
      - $Self::ConstTranslationPart translation() const
      - $Self::LinearMatrixType rotation() const
      - $Self &translate(const $Self::VectorType &vector)
      - $Self &pretranslate(const $Self::VectorType &vector)
      - $Self &rotate(const $Self::LinearMatrixType &rotation)
      - $Self &rotate(const std::conditional_t<$1 == 3, Eigen::Quaternion<$0>, Eigen::Rotation2D<$0>> &rotation)
      - $Self &rotate(const std::conditional_t<$1 == 3, Eigen::AngleAxis<$0>, $0> &rotation)
      - $Self &prerotate(const $Self::LinearMatrixType &rotation)
      - $Self &prerotate(const std::conditional_t<$1 == 3, Eigen::Quaternion<$0>, Eigen::Rotation2D<$0>> &rotation)
      - $Self &prerotate(const std::conditional_t<$1 == 3, Eigen::AngleAxis<$0>, $0> &rotation)
      - $Self &scale($0 factor)
      - $Self &scale(const $Self::VectorType &factors)
      - $Self inverse() const
      - bool isApprox(const $Self &other) const
      - bool isApprox(const $Self &other, $0 precision) const
      - $Self operator*(const $Self &other) const
      - $Self::VectorType operator*(const $Self::VectorType &point) const
      - Eigen::Matrix<$0, $1 + 1, 1> operator*(const Eigen::Matrix<$0, $1 + 1, 1> &homogeneous) const
      - Eigen::Matrix<$0, $1, -1> operator*(const Eigen::Matrix<$0, $1, -1> &points) const
      - $Self operator*(const std::conditional_t<$1 == 3, Eigen::Quaternion<$0>, Eigen::Rotation2D<$0>> &rotation) const
      - $Self operator*(const Eigen::Translation<$0, $1> &translation) const

  eigen_permutation:
    shape: class
    templates: Eigen::PermutationMatrix
    members:
      - Eigen::Index size() const
      - const $Self::IndicesType &indices() const
      - $Self::DenseMatrixType toDenseMatrix() const

  # Each has those of these members that Eigen gives it.
  eigen_decomposition:
    shape: class
    templates:
      [Eigen::LLT, Eigen::LDLT, Eigen::PartialPivLU, Eigen::FullPivLU, Eigen::HouseholderQR, Eigen::ColPivHouseholderQR,
       Eigen::FullPivHouseholderQR, Eigen::CompleteOrthogonalDecomposition, Eigen::JacobiSVD, Eigen::BDCSVD]
    members:
      - explicit $Self(const $0 &matrix)
      - $Self &compute(const $0 &matrix)
      - Eigen::Index rows() const
      - Eigen::Index cols() const
      - Eigen::Matrix<$Self::Scalar, -1, 1> solve(const Eigen::Matrix<$Self::Scalar, -1, 1> &b) const
      - Eigen::Matrix<$Self::Scalar, -1, -1> solve(const Eigen::Matrix<$Self::Scalar, -1, -1> &b) const
      - Eigen::Index rank() const
      - $Self::Scalar determinant() const
      - $0 reconstructedMatrix() const
      - const $Self::SingularValuesType &singularValues() const
      - const $Self::MatrixUType &matrixU() const
      - const $Self::MatrixVType &matrixV() const
