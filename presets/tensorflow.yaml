# TensorFlow's vector of device contexts. TensorFlow itself is never imported.
module: tensorflow_cpp
headers:
  - tensorflow/core/framework/device_base.h
  - tensorflow/core/lib/gtl/inlined_vector.h
namespaces: tensorflow
declarations: false
packages:
  tensorflow:
    include_dirs: include
    library_dirs: .
    install: pip install --no-deps tensorflow-cpu==2.22.1
libraries: ":libtensorflow_framework.so.2"
defines: EIGEN_MAX_ALIGN_BYTES=64
standard: c++17  # as the library was built: Abseil's types differ in C++20

counted:
  tensorflow::core::RefCounted:
    retain: self->Ref()
    release: self->Unref()
    starts_at: 1

instantiate:
  DeviceContextInlinedVector: tensorflow::gtl::InlinedVector<tensorflow::DeviceContext *, 4>
