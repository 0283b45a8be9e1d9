// cuBLAS's handles with their settings, its copies, and the names of its codes.
#include "cudart/cublas.h"

#include <stdlib.h>

enum { MAPPING_ERROR = 11, EXECUTION_FAILED = 13 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static BlasHandle *handles;

int blas_answer(Status status) {
    return (int)status > BLAS_STATUSES ? (int)status - BLAS_STATUSES : status ? EXECUTION_FAILED : 0;
}

static Status look_up(const BlasHandle *handle, bool removes) {
    pthread_mutex_lock(&lock);
    BlasHandle **link = &handles;
    while (*link && *link != handle)
        link = &(*link)->next;
    bool found = *link != NULL;
    if (found && removes)
        *link = (*link)->next;
    pthread_mutex_unlock(&lock);
    return found ? SUCCESS : context_refuse_plainly(shim_context(), BLAS_NOT_INITIALIZED);
}

Status blas_check_handle(const BlasHandle *handle) {
    return look_up(handle, false);
}

static int refuse_null(void) {
    return blas_refuse(BLAS_INVALID_VALUE, M_("the pointer for its answer is null. Pass the address of a variable"));
}

// An exercise asks for the learner's own kernels.
int cublasCreate_v2(BlasHandle **created) {
    if (shim_context()->options.graded)
        context_lacks(shim_context(), M_("cuBLAS for the answer to an exercise"));
    if (!created)
        return refuse_null();
    *created = must(calloc(1, sizeof **created));
    pthread_mutex_lock(&lock);
    (*created)->next = handles;
    handles = *created;
    pthread_mutex_unlock(&lock);
    return 0;
}

int cublasDestroy_v2(BlasHandle *handle) {
    Status status = look_up(handle, true);
    if (status)
        return blas_answer(status);
    free(handle);
    queue_drain(shim_context());
    return 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type
#define SETTING(setter, getter, Type, field, is_valid)                                                                 \
    int setter(BlasHandle *handle, Type value) {                                                                       \
        Status status = blas_check_handle(handle);                                                                     \
        if (!status && !(is_valid))                                                                                    \
            return blas_refuse(BLAS_INVALID_VALUE, M_("there is no such mode"));                                       \
        if (!status)                                                                                                   \
            handle->field = value;                                                                                     \
        return blas_answer(status);                                                                                    \
    }                                                                                                                  \
    int getter(const BlasHandle *handle, Type *value) {                                                                \
        Status status = blas_check_handle(handle);                                                                     \
        if (!status && value)                                                                                          \
            *value = handle->field;                                                                                    \
        return status || value ? blas_answer(status) : refuse_null();                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
SETTING(cublasSetStream_v2, cublasGetStream_v2, void *, stream, true)
SETTING(cublasSetPointerMode_v2, cublasGetPointerMode_v2, int, pointer_mode, value == 0 || value == 1)
SETTING(cublasSetAtomicsMode, cublasGetAtomicsMode, int, atomics_mode, value == 0 || value == 1)
SETTING(cublasSetMathMode, cublasGetMathMode, int, math_mode, true)

// No call here needs a workspace.
int cublasSetWorkspace_v2(const BlasHandle *handle, void *workspace, size_t size) {
    (void)workspace, (void)size;
    return blas_answer(blas_check_handle(handle));
}

static int copy_matrix(int rows, int columns, int size, const void *from, int from_leading, void *to, int to_leading,
                       int kind, void *handle, bool asynchronous) {
    Context *context = shim_context();
    Stream *stream = NULL;
    if (rows < 0 || columns < 0 || size <= 0 || from_leading <= 0 || to_leading <= 0)
        return blas_refuse(BLAS_INVALID_VALUE, M_("its sizes and steps must be positive"));
    bool is_dense = columns == 1 || (from_leading == rows && to_leading == rows);
    size_t unit = (size_t)size, width = (size_t)rows * unit, all = width * (size_t)columns;
    Move move = is_dense ? move_of_rows(to, all, from, all, all, 1)
                         : move_of_rows(to, (size_t)to_leading * unit, from, (size_t)from_leading * unit, width,
                                        (size_t)columns);
    Status status = context->sticky ? context->sticky : stream_find(context, handle, &stream);
    return status || stream_copy(stream, move, kind, asynchronous) ? MAPPING_ERROR : 0;
}

#define COPIES(verb, kind)                                                                                             \
    int cublas##verb##Matrix(int rows, int columns, int size, const void *from, int lda, void *to, int ldb) {          \
        return copy_matrix(rows, columns, size, from, lda, to, ldb, kind, NULL, false);                                \
    }                                                                                                                  \
    int cublas##verb##MatrixAsync(int rows, int columns, int size, const void *from, int lda, void *to, int ldb,       \
                                  void *stream) {                                                                      \
        return copy_matrix(rows, columns, size, from, lda, to, ldb, kind, stream, true);                               \
    }                                                                                                                  \
    int cublas##verb##Vector(int n, int size, const void *from, int incx, void *to, int incy) {                        \
        return copy_matrix(1, n, size, from, incx, to, incy, kind, NULL, false);                                       \
    }                                                                                                                  \
    int cublas##verb##VectorAsync(int n, int size, const void *from, int incx, void *to, int incy, void *stream) {     \
        return copy_matrix(1, n, size, from, incx, to, incy, kind, stream, true);                                      \
    }
COPIES(Set, HOST_TO_DEVICE)
COPIES(Get, DEVICE_TO_HOST)

static const char *words_of(int status, int which) {
    static const char *const words[][2] = {
        [0] = {"CUBLAS_STATUS_SUCCESS", "success"},
        [1] = {"CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
        [3] = {"CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
        [7] = {"CUBLAS_STATUS_INVALID_VALUE", "an unsupported value or parameter was passed to the function"},
        [8] = {"CUBLAS_STATUS_ARCH_MISMATCH", "the function requires an architectural feature absent from the device"},
        [11] = {"CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
        [13] = {"CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
        [14] = {"CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
        [15] = {"CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
        [16] = {"CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"}};
    return (unsigned)status < COUNT_OF(words) && words[status][which] ? words[status][which] : "unrecognized status";
}

const char *cublasGetStatusName(int status) {
    return words_of(status, 0);
}

const char *cublasGetStatusString(int status) {
    return words_of(status, 1);
}
