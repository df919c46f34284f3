# OpenCV 4's core, imgproc and imgcodecs, called as cv2 is: images are NumPy arrays, and outputs are returned.
# containers/opencv.yaml describes cv::Mat and its proxies, for every preset.
module: opencv_cpp
headers: [opencv2/core.hpp, opencv2/imgproc.hpp, opencv2/imgcodecs.hpp]
namespaces: [cv]
include_dirs: [/usr/include/opencv4]
libraries: [opencv_core, opencv_imgproc, opencv_imgcodecs]

skip:
  # What NumPy's arrays replace, other modules, and internals.
  - cv::_*Array
  - cv::noArray
  - cv::Mat[A-Z]*
  - cv::NAryMatIterator
  - cv::UMat*
  - cv::Sparse*
  - cv::cuda
  - cv::ogl
  - cv::ipp
  - cv::internal
  - cv::detail*
  - cv::utils
  - cv::samples
  - cv::traits
  - cv::DataType
  - cv::ParamType
  - cv::Parallel*
  - cv::parallel_for_
  # These trust raw memory, or end the process.
  - cv::fastMalloc
  - cv::fastFree
  - cv::LU
  - cv::Cholesky
  - cv::normL*
  - cv::LineIterator
  - cv::minMaxIdx
  - cv::error
  - cv::setBreakOnError
  # Overloads that another one serves for, as in cv2.
  - cv::HuMoments(const cv::Moments &, double *)
  - cv::calcBackProject(const cv::Mat *, int, const int *, cv::InputArray, cv::OutputArray, const float **, double, bool)
  - cv::calcCovarMatrix(const cv::Mat *, int, cv::Mat &, cv::Mat &, int, int)
  - cv::calcHist(const cv::Mat *, int, const int *, cv::InputArray, cv::OutputArray, int, const int *, const float **, bool, bool)
  - cv::fillConvexPoly(cv::InputOutputArray, const cv::Point *, int, const cv::Scalar &, int, int)
  - cv::fillPoly(cv::InputOutputArray, const cv::Point **, const int *, int, const cv::Scalar &, int, int, cv::Point)
  - cv::findContours(cv::InputArray, cv::OutputArrayOfArrays, int, int, cv::Point)
  - cv::floodFill(cv::InputOutputArray, cv::Point, cv::Scalar, cv::Rect *, cv::Scalar, cv::Scalar, int)
  - cv::getAffineTransform(const cv::Point2f *, const cv::Point2f *)
  - cv::getPerspectiveTransform(const cv::Point2f *, const cv::Point2f *, int)
  - cv::hconcat(const cv::Mat *, size_t, cv::OutputArray)
  - cv::vconcat(const cv::Mat *, size_t, cv::OutputArray)
  - cv::imdecode(cv::InputArray, int, cv::Mat *)
  - cv::max(const cv::Mat &, const cv::Mat &)
  - cv::max(const cv::Mat &, const cv::Mat &, cv::Mat &)
  - cv::min(const cv::Mat &, const cv::Mat &)
  - cv::min(const cv::Mat &, const cv::Mat &, cv::Mat &)
  - cv::merge(const cv::Mat *, size_t, cv::OutputArray)
  - cv::mixChannels(const cv::Mat *, size_t, cv::Mat *, size_t, const int *, size_t)
  - cv::mixChannels(cv::InputArrayOfArrays, cv::InputOutputArrayOfArrays, const int *, size_t)
  - cv::polylines(cv::InputOutputArray, const cv::Point *const *, const int *, int, bool, const cv::Scalar &, int, int, int)
  - cv::repeat(const cv::Mat &, int, int)
  - cv::split(const cv::Mat &, cv::Mat *)

containers:
  encoded_bytes:
    shape: array
    templates: std::vector
    first_argument: unsigned char
    data: self.data()
    extents: [self.size()]
    resize: self.resize($shape[0])

rules:
  cv::*: {overridable: false}
  cv::Point_: {unpacks: true}
  cv::Point3_: {unpacks: true}
  cv::Size_: {unpacks: true}
  cv::Rect_: {unpacks: true}
  cv::RotatedRect: {unpacks: true}

  cv::{resize,warpAffine,warpPerspective,warpPolar}: {nullable: dsize}
  cv::floodFill: {outputs: rect}
  cv::getTextSize: {outputs: baseLine}
  cv::imencode: {outputs: buf}
  cv::minEnclosingCircle: {outputs: [center, radius]}
  cv::minMaxLoc: {outputs: [minVal, maxVal, minLoc, maxLoc]}
  cv::checkRange: {outputs: pos}
  cv::phaseCorrelate: {outputs: response}

  # cv2's names.
  cv::Exception: {name: error}
  cv::sum: {name: sumElems}
  cv::PCACompute(cv::InputArray, cv::InputOutputArray, cv::OutputArray, cv::OutputArray, int): {name: PCACompute2}
  cv::PCACompute(cv::InputArray, cv::InputOutputArray, cv::OutputArray, cv::OutputArray, double): {name: PCACompute2}
  cv::connectedComponents(cv::InputArray, cv::OutputArray, int, int, int): {name: connectedComponentsWithAlgorithm}
  cv::connectedComponentsWithStats(cv::InputArray, cv::OutputArray, cv::OutputArray, cv::OutputArray, int, int, int):
    name: connectedComponentsWithStatsWithAlgorithm
  cv::distanceTransform(cv::InputArray, cv::OutputArray, cv::OutputArray, int, int, int):
    name: distanceTransformWithLabels
  cv::integral(cv::InputArray, cv::OutputArray, cv::OutputArray, int, int): {name: integral2}
  cv::integral(cv::InputArray, cv::OutputArray, cv::OutputArray, cv::OutputArray, int, int): {name: integral3}
