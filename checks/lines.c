#include "checks/lines.h"

#include "base/arena.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void lines_expect(LineCheck *check, const char *label, long double value) {
    assert(check->count < MOST_EXPECTED_LINES);
    check->lines[check->count++] = (ExpectedLine){.label = label, .value = value};
}

void lines_expect_count(LineCheck *check, const char *start, int64_t count) {
    lines_expect(check, start, count);
    check->lines[check->count - 1].counts = true;
}

static void count_line(LineCheck *check, ExpectedLine *line) {
    line->count++;
    if (check->in_order && check->latest && check->latest > line && !check->too_late)
        check->too_late = line;
    else if (!check->too_late)
        check->latest = line;
}

static bool is_right(const char *text, long double expected, Tolerance tolerance) {
    char *end = NULL;
    long double got = strtold(text, &end);
    return end != text && !end[strspn(end, " \t\r")] &&
           fabsl(got - expected) <= tolerance.absolute + tolerance.relative * fabsl(expected);
}

static void read_time(LineCheck *check) {
    char *unit = NULL;
    double value = strtod(check->open + strlen("time:"), &unit);
    if (isfinite(value) && value >= 0 && text_starts(unit + strspn(unit, " \t"), "ms"))
        check->milliseconds = value;
}

static void end_line(LineCheck *check) {
    bool whole = check->open_length <= LONGEST_CHECKED_LINE;
    check->open[whole ? check->open_length : LONGEST_CHECKED_LINE] = '\0';
    check->open_length = 0;
    if (text_starts(check->open, "time:"))
        read_time(check);
    for (ExpectedLine *line = check->lines; line < check->lines + check->count; line++) {
        size_t length = strlen(line->label);
        if (line->counts && text_starts(check->open, line->label))
            count_line(check, line);
        if (line->counts || line->wrong || !text_starts(check->open, line->label) || check->open[length] != ':')
            continue;
        const char *value = check->open + length + 1;
        value += strspn(value, " \t");
        line->seen = true;
        line->wrong = !whole || !is_right(value, line->value, check->tolerance);
        snprintf(line->got.text, sizeof line->got.text, "%s", value);
    }
}

void lines_feed(LineCheck *check, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end; bytes++) {
        if (*bytes == '\n')
            end_line(check);
        else if (check->open_length <= LONGEST_CHECKED_LINE)
            check->open[check->open_length++] = *bytes;
    }
}

bool line_is_right(const ExpectedLine *line) {
    return line->counts ? line->count == line->value : line->seen && !line->wrong;
}

static bool line_verdict(const ExpectedLine *line, Text *words) {
    if (line_is_right(line))
        return true;
    if (line->counts)
        text_format(words, M_("Lines that begin with \"%s\": got %s, expected %.19Lg.") "\n", line->label,
                    label_count(line->count).text, line->value);
    else if (!line->seen)
        text_format(words, M_("The line \"%s:\" is missing: expected %.19Lg.") "\n", line->label, line->value);
    else if (!line->got.text[0])
        text_format(words, M_("The line \"%s:\" is wrong: got nothing, expected %.19Lg.") "\n", line->label,
                    line->value);
    else
        text_format(words, M_("The line \"%s:\" is wrong: got %s, expected %.19Lg.") "\n", line->label, line->got.text,
                    line->value);
    return false;
}

static void add_labels(const LineCheck *check, Text *words) {
    Arena arena = {0};
    const char *list = NULL;
    for (int i = 0; i < check->count; i++)
        list = arena_list(
            &arena, list,
            arena_format(&arena, check->lines[i].counts ? M_("the lines \"%s\"") : "%s", check->lines[i].label),
            i + 1 == check->count);
    if (list)
        text_format(words, M_("As computed on the CPU: %s.") "\n", list);
    arena_free(&arena);
}

bool lines_verdict(LineCheck *check, Text *words) {
    bool right = true;
    end_line(check);
    for (const ExpectedLine *line = check->lines; line < check->lines + check->count; line++)
        right &= line_verdict(line, words);
    if (check->too_late) {
        text_format(words, M_("A line \"%s\" comes after \"%s\", and belongs before it.") "\n", check->too_late->label,
                    check->latest->label);
        right = false;
    }
    if (right && check->count && check->lines[0].counts && check->lines[check->count - 1].counts) {
        text_add(words, check->in_order ? M_("The expected lines were printed, in the right order.") "\n"
                                        : M_("The expected lines were printed.") "\n");
        return true;
    }
    if (right)
        add_labels(check, words);
    return right;
}
