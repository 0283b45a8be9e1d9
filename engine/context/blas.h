// Linear algebra in a stream, as cuBLAS does it. OpenBLAS computes it on the host, and its time is an estimate.
#pragma once
#include "context/queue.h"

// cuBLAS's codes lie apart from the Runtime API's here.
enum { BLAS_STATUSES = 10000 };
#define BLAS_NOT_INITIALIZED ((Status)(BLAS_STATUSES + 1))
#define BLAS_INVALID_VALUE ((Status)(BLAS_STATUSES + 7))
#define BLAS_NOT_SUPPORTED ((Status)(BLAS_STATUSES + 15))

// The numbers are those of cudaDataType.
typedef enum {
    BLAS_FLOAT = 0,
    BLAS_DOUBLE = 1,
    BLAS_HALF = 2,
    BLAS_INT8 = 3,
    BLAS_INT32 = 10,
    BLAS_BFLOAT = 14
} BlasType;

typedef enum {
    BLAS_GEMM, // C = alpha A B + beta C
    BLAS_GEMV, // the same, where B and C are vectors
    BLAS_GEAM, // C = alpha A + beta B
    BLAS_GER,  // C += alpha A B, where A and B are vectors
    BLAS_AXPY, // C += alpha A
    BLAS_SCAL, // C *= alpha
    BLAS_COPY, // C = A
    BLAS_SWAP, // of A and C
    BLAS_DOT,  // from here on, C is one number
    BLAS_NRM2,
    BLAS_ASUM,
    BLAS_AMAX,
    BLAS_AMIN,
} BlasOperation;

// A matrix, stored by columns. A vector is one row, whose `leading` may be negative, and a scalar is one element.
typedef struct {
    const char *name; // NULL if the call has no such operand
    const void *pointer;
    BlasType type;
    int rows, columns, leading; // as it is stored
    bool is_vector, transposed;
    bool on_host;   // a scalar or a result in the host's ordinary memory
    int64_t stride; // in elements, from one of a batch to the next
} BlasOperand;

typedef enum { BLAS_A, BLAS_B, BLAS_C, BLAS_ALPHA, BLAS_BETA, BLAS_OPERANDS } BlasRole;

typedef struct {
    const char *name;
    BlasOperation operation;
    BlasOperand operands[BLAS_OPERANDS];
    int batch;
    bool is_indirect; // A, B and C are arrays of pointers
    bool in_tf32;     // A and B are rounded to it
} BlasCall;

// It returns once a result on the host is there, and otherwise at once.
Status stream_blas(Stream *stream, const BlasCall *call);

// blas_compute.c
size_t blas_type_size(BlasType type);
double blas_read(BlasType type, const void *element);
bool blas_load_library(Error *error);
// One of a batch. `memory` has the host's address of A, B and C, or NULL for one that is not read.
void blas_compute(const BlasCall *call, void *const memory[3], double alpha, double beta);
