// Each thread's last error, and the names of errors.
#include "cudart/runtime.h"

#include <dlfcn.h>

static _Thread_local Status last_error;

_Thread_local RuntimeThread runtime_thread;
atomic_bool runtime_is_used;

Status answer(Status status) {
    if (runtime_thread.serves_driver)
        return status;
    runtime_is_used = runtime_thread.wants_context = true;
    if (status != SUCCESS && status != NOT_READY)
        last_error = status;
    return status;
}

Status refuse_barred(void) {
    Status sticky = shim_context()->sticky;
    return sticky ? sticky : context_refuse_plainly(shim_context(), NOT_PERMITTED);
}

int cudalab_answer(int status) {
    return (int)answer((Status)status);
}

int cudalab_refuse(int status, const char *reason) {
    return (int)answer(context_refuse_with(shim_context(), (Status)status, json_pack("{ss?}", "reason", reason)));
}

Status cudaPeekAtLastError(void) {
    return last_error;
}

Status cudaGetLastError(void) {
    Status status = last_error;
    last_error = SUCCESS;
    return status;
}

// The words are those of the toolkit's own runtime, which needs no driver to give them.
static const char *ask_nvidia(const char *function, Status status) {
    void *library = dlopen(shim_setting("cudart"), RTLD_LAZY | RTLD_LOCAL),
         *address = library ? dlsym(library, function) : NULL;
    if (!address)
        context_lacks(shim_context(), M_("the names of errors, which it takes from the toolkit's libcudart"));
    const char *(*ask)(Status) = NULL;
    memcpy((void *)&ask, (const void *)&address, sizeof ask);
    return ask(status);
}

const char *cudaGetErrorName(Status status) {
    return ask_nvidia("cudaGetErrorName", status);
}

const char *cudaGetErrorString(Status status) {
    return ask_nvidia("cudaGetErrorString", status);
}
