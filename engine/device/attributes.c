#include "device/attributes.h"

#include "assets/runtime/attributes.h"
#include "base/arena.h"

bool device_attribute(const DeviceFacts *gpu, uint64_t attribute, int *value) {
#define X(number, name, field, known) {number, (int)(known)},
#define NUMBERED(number, known) {number, (int)(known)},
    const struct {
        uint64_t number;
        int value;
    } rows[] = {DEVICE_ATTRIBUTES(X) OLD_DEVICE_ATTRIBUTES(X) NEW_DEVICE_ATTRIBUTES(X)
                    OTHER_DEVICE_ATTRIBUTES(NUMBERED)};
#undef NUMBERED
#undef X
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].number == attribute) {
            *value = rows[i].value;
            return true;
        }
    }
    return false;
}
