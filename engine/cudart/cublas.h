// cuBLAS as a front on the simulated context. Its functions yield a cublasStatus_t, and leave the last error alone.
#pragma once
#include "context/blas.h"
#include "cudart/runtime.h"

typedef struct BlasHandle {
    void *stream;
    int pointer_mode, math_mode, atomics_mode;
    struct BlasHandle *next;
} BlasHandle;

enum { POINTER_MODE_HOST, POINTER_MODE_DEVICE };

Status blas_check_handle(const BlasHandle *handle); // it is looked up, never trusted
int blas_answer(Status status);

#define blas_refuse(status, ...) blas_answer(context_refuse(shim_context(), status, __VA_ARGS__))
