// The functions that the device provides to every kernel.
#include "sim/machine.h"

// __assertfail(condition, file, line, function, character size)
static bool builtin_assert(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result) {
    *result = 0;
    Text condition = {0};
    if (locate_string(warp, insn, (uint32_t)lane, arguments[0], &condition))
        warp_fault(warp, insn, (uint32_t)lane, "assert", "fails the assertion %s", condition.data);
    text_free(&condition);
    return false;
}

SimBuiltin *builtin_named(const char *name) {
    static const struct {
        const char *name;
        SimBuiltin *function;
    } builtins[] = {{"vprintf", builtin_printf}, {"__assertfail", builtin_assert}};
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (text_is(builtins[i].name, name))
            return builtins[i].function;
    return NULL;
}
