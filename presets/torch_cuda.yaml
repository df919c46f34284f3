# The records of CUDA's device-side assertions. Neither a GPU nor the CUDA toolkit is needed.
module: torch_cuda_cpp
inherit: torch
headers: c10/cuda/CUDADeviceAssertionHost.h
namespaces: c10::cuda
declarations: false
defines: C10_CUDA_NO_CMAKE_CONFIGURE_FILE
instantiate:
  DeviceAssertionsDataVector: std::vector<c10::cuda::DeviceAssertionsData>
