# OpenCV 4. An image's channels are its last axis, unless it has only one.
containers:
  opencv_mat:
    shape: array
    templates: cv::Mat
    codes: {uint8: CV_8U, int8: CV_8S, uint16: CV_16U, int16: CV_16S, int32: CV_32S, float16: CV_16F, float32: CV_32F, float64: CV_64F}
    code: self.depth()
    data: self.data
    rank: &rank std::max(self.dims, 2) + (self.channels() > 1)
    extents: &extents "$i < self.dims ? self.size.p[$i] : self.dims ? self.channels() : 0"
    strides: &strides "$i < self.dims ? self.step.p[$i] >> __builtin_ctz(CV_ELEM_SIZE1(self.flags)) : 1"
    accepts: OpencvShape::fits($rank, $shape)
    make: OpencvShape($rank, $shape, $code).make()
    wrap: OpencvShape($rank, $shape, $code).wrap($data, $strides, $owner)
    wraps_if: &rows_apart "$rank < 2 || $strides[0] >= $shape[1] * ($rank > 2 ? $shape[2] : 1)"
    unwrap: &unwrap OpencvBorrower::end_if_last(self)
    owns: &counted self.u != nullptr
    shared: true
    lone: true
    includes: [atomic, functional, utility]
    helpers: &helpers |
      // Lets go of Python's array with the last cv::Mat that shares it. A few counters are kept for the next call.
      struct OpencvBorrower final : cv::MatAllocator {
          struct Counter : cv::UMatData {
              using cv::UMatData::UMatData;
              std::atomic<bool> is_taken = false;  // set under Python's lock, and cleared by any thread
          };
          mutable Counter spares[6] = {this, this, this, this, this, this};

          static const OpencvBorrower &only() {
              static const auto *made = new OpencvBorrower;  // never destroyed, since a global image may outlast it
              return *made;
          }
          // Spares the destructor its atomic count.
          static void end_if_last(cv::Mat &mat) {
              if (!mat.u || mat.u->currAllocator != &only() || __atomic_load_n(&mat.u->refcount, __ATOMIC_ACQUIRE) > 1) return;
              mat.u->refcount = 0;
              only().deallocate(std::exchange(mat.u, nullptr));
          }
          cv::UMatData *counter() const {
              for (Counter &spare : spares)
                  if (!spare.is_taken.load(std::memory_order_acquire)) return spare.is_taken.store(true, std::memory_order_relaxed), &spare;
              return new Counter(this);
          }
          cv::UMatData *allocate(int, const int *, int, void *, size_t *, cv::AccessFlag, cv::UMatUsageFlags) const override { return nullptr; }
          bool allocate(cv::UMatData *, cv::AccessFlag, cv::UMatUsageFlags) const override { return true; }
          void deallocate(cv::UMatData *shared) const override {
              if (shared->refcount || shared->urefcount) return;
              bs::drop_owner(shared->userdata);
              auto *used = static_cast<Counter *>(shared);
              if (std::less<>()(used, spares) || !std::less<>()(used, std::end(spares))) delete used;
              else used->is_taken.store(false, std::memory_order_release);
          }
      };

      struct OpencvShape {
          const long *shape;
          int axes, dims, type;

          static bool fits(int rank, const long *shape) {
              long all = 0;
              for (int axis = 0; axis < rank; ++axis) all |= shape[axis];
              return rank > 0 && all <= INT_MAX;
          }
          OpencvShape(int rank, const long *shape, int depth)
              : OpencvShape(rank, shape, depth, rank == 3 && shape[2] > 0 && shape[2] <= CV_CN_MAX) {}
          OpencvShape(int rank, const long *shape, int depth, bool has_channels)
              : shape(shape), axes(rank - has_channels), dims(std::max(axes, 2)), type(CV_MAKETYPE(depth, has_channels ? shape[axes] : 1)) {}
          int extent(int axis) const { return axis < axes ? shape[axis] : 1; }
          // Without strides, it has elements of its own.
          [[gnu::noinline]] cv::Mat of_any_rank(void *data, const long *strides) const {
              int sizes[bs::most_axes];
              size_t steps[bs::most_axes];
              for (int axis = 0; axis < dims; ++axis) sizes[axis] = extent(axis);
              for (int axis = 0; strides && axis < dims - 1; ++axis) steps[axis] = strides[axis] * CV_ELEM_SIZE1(type);
              return strides ? cv::Mat(dims, sizes, type, data, steps) : cv::Mat(dims, sizes, type);
          }
          cv::Mat make() const { return of_any_rank(nullptr, nullptr); }
          [[gnu::always_inline]] cv::Mat wrap(void *data, const long *strides, bs::Object *owner) const {
              cv::Mat mat = dims == 2 ? cv::Mat(extent(0), extent(1), type, data, strides[0] * CV_ELEM_SIZE1(type)) : of_any_rank(data, strides);
              mat.u = OpencvBorrower::only().counter();
              mat.u->refcount = 1, mat.u->userdata = bs::hold_owner(owner);
              mat.u->data = mat.u->origdata = mat.data, mat.u->size = mat.datalimit - mat.data;
              return mat;
          }
      };

  opencv_typed_mat:
    shape: array
    templates: cv::Mat_
    element: $Self::channel_type
    data: reinterpret_cast<$T *>(self.data)
    rank: *rank
    extents: *extents
    strides: *strides
    accepts: OpencvShape::fits($rank, $shape) && (cv::DataType<$0>::channels == 1 || ($rank > 1 && $shape[$rank - 1] == cv::DataType<$0>::channels))
    make: OpencvShape($rank, $shape, cv::DataType<$T>::depth, cv::DataType<$0>::channels > 1).make()
    wrap: OpencvShape($rank, $shape, cv::DataType<$T>::depth, cv::DataType<$0>::channels > 1).wrap($data, $strides, $owner)
    wraps_if: *rows_apart
    unwrap: *unwrap
    owns: *counted
    shared: true
    includes: [atomic, functional, utility]
    helpers: *helpers

  opencv_small_matrix:
    shape: array
    templates: cv::Matx
    data: self.val
    extents: [$1, $2]
    fixed: [$1, $2]
    make: $Self()
    vectors: true
    overlays: true

  opencv_vec:
    shape: sequence
    templates: cv::Vec
    length: $1
    data: self.val

  opencv_expression:
    shape: expression
    templates: cv::MatExpr
    element: cv::Mat

proxies:
  cv::InputArray: {type: cv::Mat}
  cv::OutputArray: {type: cv::Mat, role: out}
  cv::InputOutputArray: {type: cv::Mat, role: in_out}
  cv::InputArrayOfArrays: {type: std::vector<cv::Mat>}
  cv::OutputArrayOfArrays: {type: std::vector<cv::Mat>, role: out}
  cv::InputOutputArrayOfArrays: {type: std::vector<cv::Mat>, role: in_out}
