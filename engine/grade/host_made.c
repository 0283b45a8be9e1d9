#include "grade/host_made.h"

// NULL if the program has not ended well.
static json_t *right_lines(const Result *result) {
    return json_object_get(result->usage, "right_lines");
}

bool host_made_take_answer(HostMade *made, const Result *answer) {
    const char *label = NULL;
    json_t *right = NULL;
    bool any_open = false;
    made->lines = made->lines ? made->lines : json_object();
    made->all_need_kernels = true;
    json_object_foreach(right_lines(answer), label, right) {
        if (!json_is_true(right))
            json_object_set_new(made->lines, label, json_false());
        any_open |= !json_object_get(made->lines, label);
        made->all_need_kernels &= json_is_false(json_object_get(made->lines, label));
    }
    return any_open;
}

// A solution that gives up does not show which of its lines need the kernels, only that some do.
void host_made_take_solution(HostMade *made, const Result *answer, const Result *solution, int number) {
    const char *label = NULL;
    json_t *right = NULL;
    json_object_foreach(right_lines(answer), label, right) {
        bool needs_kernels = right_lines(solution) ? json_is_false(json_object_get(right_lines(solution), label))
                                                   : answer->verdict == VERDICT_CORRECT;
        if (needs_kernels && !json_object_get(made->lines, label))
            json_object_set_new(made->lines, label, json_integer(number + 1));
    }
}

int host_made_verdict(const HostMade *made, Text *words) {
    const char *label = NULL;
    json_t *number = NULL;
    json_object_foreach(made->all_need_kernels ? NULL : made->lines, label, number) {
        if (!json_is_integer(number))
            continue;
        text_format(
            words,
            M_("It prints \"%s\" correctly even when its kernels do nothing, so the host does that work. The task "
               "asks for it to be done on the device."),
            label);
        return (int)json_integer_value(number) - 1;
    }
    return -1;
}

void host_made_free(HostMade *made) {
    json_decref(made->lines);
    *made = (HostMade){0};
}
