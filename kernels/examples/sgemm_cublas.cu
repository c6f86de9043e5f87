#include <cublas_v2.h>

// gpuci-app supplies the handle. cuBLAS is column-major, so B A there is A B here.
cublasStatus_t run_cublas(cublasHandle_t handle, int n, const float* A, const float* B, float* C)
{
    const float one = 1, zero = 0;
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, B, n, A, n, &zero, C, n);
}
