// Initialization, and each thread's stack of contexts. All contexts stand for the one simulated context.
#include "cuda/driver.h"

enum { MOST_CONTEXTS = 256, DEEPEST_STACK = 64, OLDEST_API_VERSION = 3020, CONTEXT_FLAGS = 0xff, SCHEDULE_FLAGS = 7 };

typedef struct {
    int users; // 0 if it does not exist
    uint64_t id;
} DriverContext;

static struct {
    pthread_mutex_t lock;
    DriverContext items[MOST_CONTEXTS]; // the first is the primary one
    uint64_t last_id;
    bool has_runtime; // which is a user of the primary context
    atomic_bool is_initialized;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local struct {
    DriverContext *items[DEEPEST_STACK];
    int depth;
} stack;

static bool is_initialized(void) {
    return all.is_initialized && shim_context_if_open();
}

static void after_fork(void) {
    pthread_mutex_init(&all.lock, NULL);
    shim_after_fork(all.is_initialized || runtime_is_used);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}

static bool exists(const DriverContext *context) {
    return (uintptr_t)context - (uintptr_t)all.items < sizeof all.items && context->users;
}

// With the lock held.
static void add_user(DriverContext *context) {
    context->id = context->users++ ? context->id : ++all.last_id;
}

// The Runtime API initializes the driver, and makes the primary context current where no other is.
static void follow_runtime(void) {
    if (runtime_is_used) {
        pthread_mutex_lock(&all.lock);
        if (!all.has_runtime)
            add_user(all.items);
        all.has_runtime = true;
        shim_context();
        all.is_initialized = true;
        pthread_mutex_unlock(&all.lock);
    }
    if (runtime_thread.wants_context && !stack.depth)
        stack.items[stack.depth++] = all.items;
    runtime_thread.wants_context = false;
}

void *driver_current_context(void) {
    return stack.depth ? stack.items[stack.depth - 1] : NULL;
}

void *driver_some_context(void) {
    return stack.depth ? driver_current_context() : all.items;
}

bool driver_admits(Needs needs) {
    follow_runtime();
    runtime_thread.serves_driver = true;
    return needs == NEEDS_NOTHING || (is_initialized() && (needs == NEEDS_INIT || exists(driver_current_context())));
}

Status driver_refuse_entry(void) {
    return refuse_plainly(!is_initialized() ? NOT_INITIALIZED : stack.depth ? DESTROYED_CONTEXT : INVALID_CONTEXT);
}

Status driver_answer(Status status) {
    runtime_thread.serves_driver = false;
    return (Status)driver_error_for((int)status);
}

static Status initialize(unsigned flags) {
    shim_context();
    if (flags)
        return refuse(INVALID_VALUE, M_("its flags must be 0"));
    all.is_initialized = true;
    return is_initialized() ? SUCCESS : refuse_plainly(NOT_INITIALIZED);
}

DRIVER_CALL(cuInit, NEEDS_NOTHING, (unsigned flags), initialize(flags))

// The primary one may be current while it has no user. Calls then find it destroyed.
static bool can_be_current(const DriverContext *context) {
    return context == all.items || exists(context);
}

static Status push(DriverContext *context) {
    if (!can_be_current(context))
        return refuse_plainly(context ? INVALID_CONTEXT : INVALID_VALUE);
    if (stack.depth == DEEPEST_STACK)
        context_lacks(shim_context(), M_("room for so many contexts"));
    stack.items[stack.depth++] = context;
    return SUCCESS;
}

static Status pop(DriverContext **popped) {
    if (!stack.depth)
        return refuse_plainly(INVALID_CONTEXT);
    stack.depth--;
    return popped ? GIVE(popped, stack.items[stack.depth]) : SUCCESS;
}

static Status set_current(DriverContext *context) {
    if (context && !can_be_current(context))
        return refuse_plainly(INVALID_CONTEXT);
    stack.depth -= stack.depth > 0;
    return context ? push(context) : SUCCESS;
}

static Status set_flags(unsigned flags) {
    return flags > CONTEXT_FLAGS ? refuse_plainly(INVALID_VALUE)
                                 : context_set_flags(shim_context(), flags & SCHEDULE_FLAGS);
}

static Status create(DriverContext **created, unsigned flags, int device) {
    ENTER_DEVICE(device);
    REQUIRE(created ? set_flags(flags) : refuse_plainly(INVALID_VALUE));
    DriverContext *context = all.items + 1;
    pthread_mutex_lock(&all.lock);
    while (context->users)
        if (++context == all.items + MOST_CONTEXTS)
            context_lacks(shim_context(), M_("room for so many contexts"));
    add_user(context);
    pthread_mutex_unlock(&all.lock);
    return push(*created = context);
}

static Status retain_primary(DriverContext **context) {
    REQUIRE(GIVE(context, all.items));
    pthread_mutex_lock(&all.lock);
    add_user(all.items);
    pthread_mutex_unlock(&all.lock);
    return SUCCESS;
}

// What a context has made lasts until no other context is left.
static Status reset_unless_shared(const DriverContext *context) {
    bool is_shared = false;
    for (const DriverContext *other = all.items; other < all.items + MOST_CONTEXTS; other++)
        is_shared |= other != context && other->users;
    if (!is_shared)
        context_reset(shim_context());
    return SUCCESS;
}

static Status release(DriverContext *context) {
    pthread_mutex_lock(&all.lock);
    bool existed = exists(context), is_gone = existed && !--context->users;
    pthread_mutex_unlock(&all.lock);
    return !existed ? refuse_plainly(INVALID_CONTEXT) : is_gone ? reset_unless_shared(context) : SUCCESS;
}

static Status destroy(DriverContext *context) {
    if (!context || context == all.items)
        return refuse_plainly(context ? INVALID_CONTEXT : INVALID_VALUE);
    stack.depth -= driver_current_context() == context;
    return release(context);
}

static Status give_primary_state(unsigned *flags, int *active) {
    REQUIRE(GIVE(flags, shim_context()->settings.flags & SCHEDULE_FLAGS));
    return GIVE(active, all.items->users > 0);
}

// NULL stands for the current one.
static Status check(const DriverContext *context) {
    return exists(context ? context : driver_current_context()) ? SUCCESS : refuse_plainly(INVALID_CONTEXT);
}

Status cudaDeviceSynchronize(void);

// clang-format off
DRIVER_CALL(cuCtxCreate_v2, NEEDS_INIT, (DriverContext **context, unsigned flags, int device), create(context, flags, device))
DRIVER_CALL(cuCtxCreate_v3, NEEDS_INIT, (DriverContext **context, void *affinities, int count, unsigned flags, int device),
            affinities && count ? refuse_plainly(NOT_SUPPORTED) : create(context, flags, device))
DRIVER_CALL(cuCtxCreate_v4, NEEDS_INIT, (DriverContext **context, void *const *parameters, unsigned flags, int device),
            parameters && *parameters ? refuse_plainly(NOT_SUPPORTED) : create(context, flags, device))
DRIVER_CALL(cuCtxDestroy_v2, NEEDS_INIT, (DriverContext *context), destroy(context))
DRIVER_CALL(cuCtxDetach, NEEDS_INIT, (DriverContext *context), destroy(context))
DRIVER_CALL(cuCtxPushCurrent_v2, NEEDS_INIT, (DriverContext *context), push(context))
DRIVER_CALL(cuCtxPopCurrent_v2, NEEDS_INIT, (DriverContext **context), pop(context))
DRIVER_CALL(cuCtxSetCurrent, NEEDS_INIT, (DriverContext *context), set_current(context))
DRIVER_CALL(cuCtxGetCurrent, NEEDS_INIT, (void **context), GIVE(context, driver_current_context()))
DRIVER_CALL(cuCtxGetDevice, NEEDS_CONTEXT, (int *device), GIVE(device, 0))
DRIVER_CALL(cuCtxGetDevice_v2, NEEDS_INIT, (int *device, DriverContext *context),
            check(context) ? INVALID_CONTEXT : GIVE(device, 0))
DRIVER_CALL(cuCtxGetApiVersion, NEEDS_INIT, (DriverContext *context, unsigned *version),
            check(context) ? INVALID_CONTEXT : GIVE(version, OLDEST_API_VERSION))
DRIVER_CALL(cuCtxGetId, NEEDS_INIT, (DriverContext *context, uint64_t *id),
            check(context) ? INVALID_CONTEXT : GIVE(id, (context ? context : stack.items[stack.depth - 1])->id))
DRIVER_CALL(cuCtxSynchronize, NEEDS_CONTEXT, (void), cudaDeviceSynchronize())
DRIVER_CALL(cuCtxSynchronize_v2, NEEDS_INIT, (DriverContext *context),
            check(context) ? INVALID_CONTEXT : cudaDeviceSynchronize())
DRIVER_CALL(cuCtxSetFlags, NEEDS_CONTEXT, (unsigned flags), set_flags(flags))
SAME_CALL(cuCtxGetFlags, cudaGetDeviceFlags, NEEDS_CONTEXT, (unsigned *flags), flags)
SAME_CALL(cuCtxGetLimit, cudaDeviceGetLimit, NEEDS_CONTEXT, (size_t *value, int limit), value, limit)
SAME_CALL(cuCtxSetLimit, cudaDeviceSetLimit, NEEDS_CONTEXT, (int limit, size_t value), limit, value)
SAME_CALL(cuCtxGetCacheConfig, cudaDeviceGetCacheConfig, NEEDS_CONTEXT, (int *preference), preference)
SAME_CALL(cuCtxSetCacheConfig, cudaDeviceSetCacheConfig, NEEDS_CONTEXT, (int preference), preference)
SAME_CALL(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig, NEEDS_CONTEXT, (int *width), width)
SAME_CALL(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig, NEEDS_CONTEXT, (int width), width)
SAME_CALL(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange, NEEDS_CONTEXT, (int *least, int *greatest),
          least, greatest)
SAME_CALL(cuCtxResetPersistingL2Cache, cudaCtxResetPersistingL2Cache, NEEDS_CONTEXT, (void), )
SAME_CALL(cuProfilerStart, cudaProfilerStart, NEEDS_CONTEXT, (void), )
SAME_CALL(cuProfilerStop, cudaProfilerStop, NEEDS_CONTEXT, (void), )

DRIVER_CALL(cuDevicePrimaryCtxRetain, NEEDS_INIT, (DriverContext **context, int device),
            ON_DEVICE(device, retain_primary(context)))
DRIVER_CALL(cuDevicePrimaryCtxRelease_v2, NEEDS_INIT, (int device), ON_DEVICE(device, release(all.items)))
DRIVER_CALL(cuDevicePrimaryCtxReset_v2, NEEDS_INIT, (int device), ON_DEVICE(device, reset_unless_shared(all.items)))
DRIVER_CALL(cuDevicePrimaryCtxSetFlags_v2, NEEDS_INIT, (int device, unsigned flags), ON_DEVICE(device, set_flags(flags)))
DRIVER_CALL(cuDevicePrimaryCtxGetState, NEEDS_INIT, (int device, unsigned *flags, int *active),
            ON_DEVICE(device, give_primary_state(flags, active)))
// clang-format on
