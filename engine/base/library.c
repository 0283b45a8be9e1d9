#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *path, const LibrarySymbol *symbols, size_t count, void *table, Error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, ERROR_UNAVAILABLE, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return FAIL(error, ERROR_UNAVAILABLE, "%s is too old: it has no %s", path, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return true;
}
