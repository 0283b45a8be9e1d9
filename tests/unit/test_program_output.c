// A program's output: streamed in pieces, and checked line by line against the references.
#include "checks/program_reference.h"
#include "tests/support/shell.h"
#include "worker/stream.h"

#include <stdlib.h>

static void lines_count_however_they_are_split(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"noise\nsum: 9007199254740993\r\n", "As computed"},
        {"sum:9007199254740993", "As computed"},
        {"sum: 9007199254740992\n", "got 9007199254740992, expected 9007199254740993"},
        {"sum: 1\nsum: 9007199254740993\n", "got 1,"},
        {"sum: 9007199254740993 or so\n", "is wrong"},
        {"sum: nan\n", "got nan"},
        {"sum:\n", "got nothing"},
        {"checksum: 9007199254740993\nsums: 1\n", "is missing"},
        {"", "is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        LineCheck check = {0};
        Text words = {0};
        lines_expect(&check, "sum", 9007199254740993.0L);
        for (const char *at = cases[i][0]; *at; at++)
            lines_feed(&check, at, 1);
        assert_int_equal(lines_verdict(&check, &words), i < 2);
        assert_has(words.data, cases[i][1]);
        text_free(&words);
    }
}

static int by_value(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void counting_squares_agrees_with_sorting_them(void **state) {
    (void)state;
    static const int64_t sizes[] = {1, 2, 101, 10007, 25000};
    static int values[25000];
    for (const int64_t *n = sizes; n < sizes + COUNT_OF(sizes); n++) {
        int64_t sum = 0;
        for (int64_t i = 0; i < *n; i++)
            sum += values[i] = (int)(i * i % 10007);
        qsort(values, (size_t)*n, sizeof *values, by_value);
        LineCheck check = {0};
        assert_true(program_reference_expect(program_reference_named("sorted-squares"), n, &check, &(Error){0}));
        assert_int_equal((int64_t)check.lines[0].value, sum);
        assert_int_equal((int64_t)check.lines[1].value, values[*n / 2]);
        assert_int_equal((int64_t)check.lines[2].value, values[*n - 1]);
    }
}

static void a_character_is_not_sent_in_halves(void **state) {
    (void)state;
    Stream stream = {.lock = PTHREAD_MUTEX_INITIALIZER};
    Text news = {0};
    stream_add(&stream, "a漢", 3);
    stream_take(&stream, &news);
    assert_string_equal(news.data, "a");
    stream_add(&stream, &"a漢"[3], 1);
    stream_take(&stream, &news);
    stream_drain(&stream, &news);
    assert_string_equal(news.data, "a漢a漢");
    text_free(&news);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_count_however_they_are_split),
        cmocka_unit_test(counting_squares_agrees_with_sorting_them),
        cmocka_unit_test(a_character_is_not_sent_in_halves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
