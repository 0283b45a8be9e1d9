// The calls of cuBLAS that compute. Each describes its operands, and the context does the rest.
#include "cudart/cublas.h"

enum { LAST_TRANSPOSITION = 2, TENSOR_MATH = 1 }; // the second is a bit of CUBLAS_TF32_TENSOR_OP_MATH too

// The numbers are those of cublasComputeType_t. One more is the pedantic form.
enum { IN_HALF = 64, IN_FLOAT = 68, IN_DOUBLE = 70, IN_INT32 = 72, FAST_HALF = 74, FAST_TF32 = 77 };

// `rows` and `columns` are those after the transposition. An unknown one leaves a size that is refused.
static BlasOperand matrix(const char *name, const void *pointer, int type, int transposition, int rows, int columns,
                          int leading) {
    bool turned = transposition != 0, is_known = (unsigned)transposition <= LAST_TRANSPOSITION;
    return (BlasOperand){name,
                         pointer,
                         (BlasType)type,
                         !is_known ? -1
                         : turned  ? columns
                                   : rows,
                         turned ? rows : columns,
                         leading,
                         .transposed = turned};
}

static BlasOperand vector(const char *name, const void *pointer, int type, int length, int step) {
    return (BlasOperand){name, pointer, (BlasType)type, 1, length, step, .is_vector = true};
}

// Some calls do nothing with a vector that does not run forwards.
static BlasOperand forwards(const void *pointer, int type, int length, int step) {
    return vector("x", pointer, type, step > 0 ? length : 0, step);
}

static BlasOperand scalar(const char *name, const void *pointer, int type) {
    return (BlasOperand){name, pointer, (BlasType)type, 1, 1, 1, .on_host = true};
}

static bool is_real(BlasType type) {
    return type == BLAS_FLOAT || type == BLAS_DOUBLE || type == BLAS_HALF || type == BLAS_BFLOAT;
}

static void check_types(const BlasCall *call) {
    for (const BlasOperand *operand = call->operands; operand < call->operands + BLAS_OPERANDS; operand++)
        if (!is_real(operand->type) && operand->type != BLAS_INT8 && operand->type != BLAS_INT32)
            context_lacks(shim_context(), M_("cuBLAS for complex numbers, fp8 and unsigned integers"));
}

static int submit(const BlasHandle *handle, BlasCall call) {
    Context *context = shim_context();
    Stream *stream = NULL;
    Status status = blas_check_handle(handle);
    status = status ? status : context->sticky ? context->sticky : stream_find(context, handle->stream, &stream);
    if (status)
        return blas_answer(status);
    check_types(&call);
    for (int role = 0; role < BLAS_OPERANDS; role++)
        call.operands[role].on_host &= handle->pointer_mode == POINTER_MODE_HOST;
    call.in_tf32 = (call.in_tf32 || handle->math_mode & TENSOR_MATH) && call.operation == BLAS_GEMM &&
                   call.operands[BLAS_A].type == BLAS_FLOAT && context->sim.facts.major >= 8;
    return blas_answer(stream_blas(stream, &call));
}

#define SUBMIT(call_name, call_operation, ...)                                                                         \
    submit(handle, (BlasCall){call_name, call_operation, {__VA_ARGS__}, .batch = 1})

// The type of the scalars. Older programs give it in place of a cublasComputeType_t.
static BlasType scale_type(int compute) {
    if (compute < IN_HALF)
        return (BlasType)compute;
    int plain = compute & ~1;
    return plain == IN_HALF     ? BLAS_HALF
           : plain == IN_DOUBLE ? BLAS_DOUBLE
           : plain == IN_INT32  ? BLAS_INT32
                                : BLAS_FLOAT;
}

static bool can_multiply(BlasType in, BlasType other_in, BlasType out, BlasType scale) {
    if (in != other_in)
        return false;
    if (scale == BLAS_INT32)
        return in == BLAS_INT8 && out == BLAS_INT32;
    if (scale != BLAS_FLOAT)
        return in == scale && out == scale && scale != BLAS_BFLOAT && scale != BLAS_INT8;
    return in != BLAS_DOUBLE && in != BLAS_INT32 && (out == BLAS_FLOAT || (out == in && in != BLAS_INT8));
}

typedef struct {
    int count;
    long long strides[3];
    bool is_indirect;
} Batch;

#define SINGLE ((Batch){.count = 1})
#define GEMM_SHAPE const BlasHandle *handle, int turn_a, int turn_b, int m, int n, int k, const void *alpha
#define GEMM(name, a_type, b_type, c_type, compute, batch)                                                             \
    gemm(handle, name,                                                                                                 \
         (BlasOperand[]){matrix("A", a, a_type, turn_a, m, k, lda), matrix("B", b, b_type, turn_b, k, n, ldb),         \
                         matrix("C", c, c_type, 0, m, n, ldc), scalar("alpha", alpha, scale_type(compute)),            \
                         scalar("beta", beta, scale_type(compute))},                                                   \
         compute, batch)

static int gemm(const BlasHandle *handle, const char *name, const BlasOperand *operands, int compute, Batch batch) {
    BlasCall call = {name, BLAS_GEMM, .batch = batch.count, .is_indirect = batch.is_indirect,
                     .in_tf32 = compute >= FAST_HALF && compute <= FAST_TF32};
    memcpy(call.operands, operands, sizeof call.operands);
    for (int role = BLAS_A; role <= BLAS_C; role++)
        call.operands[role].stride = batch.strides[role];
    check_types(&call);
    if (!can_multiply(operands[BLAS_A].type, operands[BLAS_B].type, operands[BLAS_C].type, operands[BLAS_ALPHA].type))
        return blas_answer(context_refuse_plainly(shim_context(), BLAS_NOT_SUPPORTED));
    return submit(handle, call);
}

int cublasGemmEx(GEMM_SHAPE, const void *a, int a_type, int lda, const void *b, int b_type, int ldb, const void *beta,
                 void *c, int c_type, int ldc, int compute, int algorithm) {
    (void)algorithm;
    return GEMM("cublasGemmEx", a_type, b_type, c_type, compute, SINGLE);
}

int cublasSgemmEx(GEMM_SHAPE, const void *a, int a_type, int lda, const void *b, int b_type, int ldb, const void *beta,
                  void *c, int c_type, int ldc) {
    return GEMM("cublasSgemmEx", a_type, b_type, c_type, IN_FLOAT, SINGLE);
}

int cublasGemmBatchedEx(GEMM_SHAPE, const void *a, int a_type, int lda, const void *b, int b_type, int ldb,
                        const void *beta, void *c, int c_type, int ldc, int count, int compute, int algorithm) {
    (void)algorithm;
    Batch batch = {count, .is_indirect = true};
    return GEMM("cublasGemmBatchedEx", a_type, b_type, c_type, compute, batch);
}

int cublasGemmStridedBatchedEx(GEMM_SHAPE, const void *a, int a_type, int lda, long long a_stride, const void *b,
                               int b_type, int ldb, long long b_stride, const void *beta, void *c, int c_type, int ldc,
                               long long c_stride, int count, int compute, int algorithm) {
    (void)algorithm;
    Batch batch = {count, {a_stride, b_stride, c_stride}, false};
    return GEMM("cublasGemmStridedBatchedEx", a_type, b_type, c_type, compute, batch);
}

#define PRODUCTS(P, version, type)                                                                                     \
    int cublas##P##gemm##version(GEMM_SHAPE, const void *a, int lda, const void *b, int ldb, const void *beta,         \
                                 void *c, int ldc) {                                                                   \
        return GEMM("cublas" #P "gemm", type, type, type, type, SINGLE);                                               \
    }                                                                                                                  \
    int cublas##P##gemmBatched(GEMM_SHAPE, const void *a, int lda, const void *b, int ldb, const void *beta, void *c,  \
                               int ldc, int count) {                                                                   \
        Batch batch = {count, .is_indirect = true};                                                                    \
        return GEMM("cublas" #P "gemmBatched", type, type, type, type, batch);                                         \
    }                                                                                                                  \
    int cublas##P##gemmStridedBatched(GEMM_SHAPE, const void *a, int lda, long long a_stride, const void *b, int ldb,  \
                                      long long b_stride, const void *beta, void *c, int ldc, long long c_stride,      \
                                      int count) {                                                                     \
        Batch batch = {count, {a_stride, b_stride, c_stride}, false};                                                  \
        return GEMM("cublas" #P "gemmStridedBatched", type, type, type, type, batch);                                  \
    }
PRODUCTS(S, _v2, BLAS_FLOAT)
PRODUCTS(D, _v2, BLAS_DOUBLE)
PRODUCTS(H, , BLAS_HALF)

#define NONE ((BlasOperand){0})

#define MATRIX_CALLS(P, type)                                                                                          \
    int cublas##P##gemv_v2(const BlasHandle *handle, int turn, int m, int n, const void *alpha, const void *a,         \
                           int lda, const void *x, int incx, const void *beta, void *y, int incy) {                    \
        int rows = turn ? n : m, columns = turn ? m : n;                                                               \
        return SUBMIT("cublas" #P "gemv", BLAS_GEMV, matrix("A", a, type, turn, rows, columns, lda),                   \
                      vector("x", x, type, columns, incx), vector("y", y, type, rows, incy),                           \
                      scalar("alpha", alpha, type), scalar("beta", beta, type));                                       \
    }                                                                                                                  \
    int cublas##P##geam(const BlasHandle *handle, int turn_a, int turn_b, int m, int n, const void *alpha,             \
                        const void *a, int lda, const void *beta, const void *b, int ldb, void *c, int ldc) {          \
        return SUBMIT("cublas" #P "geam", BLAS_GEAM, matrix("A", a, type, turn_a, m, n, lda),                          \
                      matrix("B", b, type, turn_b, m, n, ldb), matrix("C", c, type, 0, m, n, ldc),                     \
                      scalar("alpha", alpha, type), scalar("beta", beta, type));                                       \
    }                                                                                                                  \
    int cublas##P##ger_v2(const BlasHandle *handle, int m, int n, const void *alpha, const void *x, int incx,          \
                          const void *y, int incy, void *a, int lda) {                                                 \
        return SUBMIT("cublas" #P "ger", BLAS_GER, vector("x", x, type, m, incx), vector("y", y, type, n, incy),       \
                      matrix("A", a, type, 0, m, n, lda), scalar("alpha", alpha, type));                               \
    }
MATRIX_CALLS(S, BLAS_FLOAT)
MATRIX_CALLS(D, BLAS_DOUBLE)

#define AXPY(name, scale, x_type, y_type)                                                                              \
    SUBMIT(name, BLAS_AXPY, vector("x", x, x_type, n, incx), NONE, vector("y", y, y_type, n, incy),                    \
           scalar("alpha", alpha, scale))
#define SCAL(name, scale, type)                                                                                        \
    SUBMIT(name, BLAS_SCAL, NONE, NONE, forwards(x, type, n, incx), scalar("alpha", alpha, scale))
#define DOT(name, x_type, y_type, result_type)                                                                         \
    SUBMIT(name, BLAS_DOT, vector("x", x, x_type, n, incx), vector("y", y, y_type, n, incy),                           \
           scalar("result", result, result_type))
#define REDUCE(name, operation, type, result_type)                                                                     \
    SUBMIT(name, operation, forwards(x, type, n, incx), NONE, scalar("result", result, result_type))

#define REDUCTION(name, operation, type, result_type)                                                                  \
    int name##_v2(const BlasHandle *handle, int n, const void *x, int incx, void *result) {                            \
        return REDUCE(#name, operation, type, result_type);                                                            \
    }
#define EXCHANGE(name, operation, type)                                                                                \
    int name##_v2(const BlasHandle *handle, int n, const void *x, int incx, void *y, int incy) {                       \
        return SUBMIT(#name, operation, vector("x", x, type, n, incx), NONE, vector("y", y, type, n, incy));           \
    }
#define VECTOR_CALLS(P, p, type)                                                                                       \
    int cublas##P##axpy_v2(const BlasHandle *handle, int n, const void *alpha, const void *x, int incx, void *y,       \
                           int incy) {                                                                                 \
        return AXPY("cublas" #P "axpy", type, type, type);                                                             \
    }                                                                                                                  \
    int cublas##P##scal_v2(const BlasHandle *handle, int n, const void *alpha, void *x, int incx) {                    \
        return SCAL("cublas" #P "scal", type, type);                                                                   \
    }                                                                                                                  \
    int cublas##P##dot_v2(const BlasHandle *handle, int n, const void *x, int incx, const void *y, int incy,           \
                          void *result) {                                                                              \
        return DOT("cublas" #P "dot", type, type, type);                                                               \
    }                                                                                                                  \
    EXCHANGE(cublas##P##copy, BLAS_COPY, type)                                                                         \
    EXCHANGE(cublas##P##swap, BLAS_SWAP, type)                                                                         \
    REDUCTION(cublas##P##nrm2, BLAS_NRM2, type, type)                                                                  \
    REDUCTION(cublas##P##asum, BLAS_ASUM, type, type)                                                                  \
    REDUCTION(cublasI##p##amax, BLAS_AMAX, type, BLAS_INT32)                                                           \
    REDUCTION(cublasI##p##amin, BLAS_AMIN, type, BLAS_INT32)
VECTOR_CALLS(S, s, BLAS_FLOAT)
VECTOR_CALLS(D, d, BLAS_DOUBLE)

// The vectors have one type, and 16-bit ones are computed in floats.
static int check_vector_types(int type, int other_type, int scale, int execution) {
    check_types(&(BlasCall){.operands = {{.type = (BlasType)type}}});
    bool fits = is_real((BlasType)type) && type == other_type && scale == execution &&
                execution == (type == BLAS_DOUBLE ? BLAS_DOUBLE : BLAS_FLOAT);
    return fits ? 0 : blas_answer(context_refuse_plainly(shim_context(), BLAS_NOT_SUPPORTED));
}

int cublasAxpyEx(const BlasHandle *handle, int n, const void *alpha, int scale, const void *x, int x_type, int incx,
                 void *y, int y_type, int incy, int execution) {
    int status = check_vector_types(x_type, y_type, scale, execution);
    return status ? status : AXPY("cublasAxpyEx", scale, x_type, y_type);
}

int cublasScalEx(const BlasHandle *handle, int n, const void *alpha, int scale, void *x, int type, int incx,
                 int execution) {
    int status = check_vector_types(type, type, scale, execution);
    return status ? status : SCAL("cublasScalEx", scale, type);
}

int cublasDotEx(const BlasHandle *handle, int n, const void *x, int x_type, int incx, const void *y, int y_type,
                int incy, void *result, int result_type, int execution) {
    int status = check_vector_types(x_type, y_type == result_type ? y_type : -1, execution, execution);
    return status ? status : DOT("cublasDotEx", x_type, y_type, result_type);
}

int cublasNrm2Ex(const BlasHandle *handle, int n, const void *x, int type, int incx, void *result, int result_type,
                 int execution) {
    int status = check_vector_types(type, result_type, execution, execution);
    return status ? status : REDUCE("cublasNrm2Ex", BLAS_NRM2, type, result_type);
}
