// Races that do no harm, because the racing load only spares its thread some work that others may do as well.
#pragma once
#include "observe/sites.h"

typedef enum {
    GUARD_NONE,
    GUARD_HARMLESS,  // of an atomic that decides, or of a store that is the same whoever makes it
    GUARD_OF_UPDATE, // of an addition whose result is dropped, so that more threads may add than the test allows
} GuardKind;

GuardKind guard_kind(const SimProgram *program, const Site *load, const Site *writer);
