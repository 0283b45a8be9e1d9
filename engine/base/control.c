#include "base/control.h"

#include "base/arena.h"
#include "base/text.h"

static const struct {
    const char *name, *words;
} phases[] = {
#define X(id, name, words) [PHASE_##id] = {name, words},
    X(NONE, "", M_("running")) PHASES(X)
#undef X
};

const char *phase_name(Phase phase) {
    return phases[phase].name;
}

Phase phase_named(const char *name) {
    for (Phase phase = 0; phase < COUNT_OF(phases); phase++)
        if (text_is(phases[phase].name, name))
            return phase;
    return PHASE_NONE;
}

const char *phase_words(Phase phase) {
    return phases[phase].words;
}
