#include <hip/hip_runtime.h>

// These kernels use nothing that is CUDA's alone, so they are HIP as they stand. For the other
// examples, `backend: hip` in gpuci.yml says the same without a file like this one.
#include "saxpy.cu"
