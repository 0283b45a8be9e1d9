// The course keeps the ids that classes follow, and each lesson has all its parts. `cudalab verify` proves that they
// are true.
#include "base/file.h"
#include "grade/verify.h"
#include "tests/support/rig.h"

#include <glob.h>

enum { FEWEST_WORDS = 250, MOST_WORDS = 600, HINTS = 3 };

static const char *const tracks[][2] = {
    {"turkish",
     "01-hello* 02-device-query* 03-nvcc* 04-thread-index 05-dim3 06-device-memory* 07-struct-copy* 08-errors* "
     "09-memcheck 10-synchronize* 11-shared-memory 12-zero-copy* 13-pitch* 14-events* 15-streams* "
     "16-dynamic-parallelism* 17-thrust*"},
    {"slovenian", "01-hello-threads 02-vector-difference 03-vector-distance"},
    {"italian", "00-toolchain 01-vector-sum 02-matrix-sum 03-transpose 04-shared-transpose 05-reduction "
                "06-warp-reduction 07-ballot 08-block-vote 09-inline-ptx 10-locks 11-device-classes"},
    {"slovak", "01-histogram 02-reduction 03-warp-shuffle"},
    {"russian", "01-unrolled-reduction 02-template-recursion 03-launch-overhead 04-operators 05-matrix-templates "
                "06-template-fft"},
}; // a star marks a program lesson

static Catalog catalog;

static void the_first_tracks_keep_their_lessons(void **state) {
    (void)state;
    int index = 0;
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        for (char *rest = arena_string(&catalog.arena, tracks[i][1]); rest; index++) {
            const char *id = arena_format(&catalog.arena, "%s/%s", tracks[i][0], strsep(&rest, " "));
            const Lesson *lesson = index < catalog.count ? catalog.entries[index].lesson : NULL;
            assert_string_equal(lesson ? arena_format(&catalog.arena, "%s%s", lesson->subject.id,
                                                      lesson->subject.kind == SUBJECT_PROGRAM ? "*" : "")
                                       : "",
                                id);
        }
    }
}

// Code and diagrams do not count.
static int count_words(const char *markdown) {
    int words = 0;
    bool in_code = false;
    for (char *rest = arena_string(&catalog.arena, markdown); rest;) {
        char *line = strsep(&rest, "\n");
        in_code ^= text_starts(line, "```");
        for (const char *word; !in_code && (word = strsep(&line, " "));)
            words += word[strspn(word, "#-`|:")] != '\0';
    }
    return words;
}

static size_t count_answers(const Exercise *exercise, const char *start) {
    glob_t found;
    size_t count = 0;
    glob(arena_format(&catalog.arena, "%s/tests/fixtures/answers/%s/*.cu", path_home(), exercise->id), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *text = NULL;
        count +=
            file_read(&catalog.arena, found.gl_pathv[i], 1 << 20, &text, NULL, &(Error){0}) && text_starts(text, start);
    }
    globfree(&found);
    return count;
}

static void test_lesson(void **state) {
    const Lesson *lesson = ((const CatalogEntry *)*state)->lesson;
    if (!lesson) {
        fail_msg("%s", error_line(((const CatalogEntry *)*state)->error).text);
        return;
    }
    assert_in_range(count_words(lesson->theory), FEWEST_WORDS, MOST_WORDS);
    assert_true(lesson->summary[0] && lesson->question && lesson->claims.count);
    Verified verified = {0};
    verify_place(&catalog, *state, &verified);
    assert_string_equal(message_english(&catalog.arena, text_string(&verified.problems)), "");
    assert_in_range(lesson->experiment_count, 2, 4);
    for (int i = 0; i < lesson->experiment_count; i++)
        assert_true(lesson->experiments[i].claims.count > 0);
    assert_true(lesson->exercise || text_word_index("turkish/02-device-query turkish/03-nvcc italian/00-toolchain",
                                                    lesson->subject.id) >= 0);
    for (int i = 0; i < lesson->exercise_count; i++) {
        const Exercise *exercise = &lesson->exercises[i];
        assert_int_equal(exercise->hint_count, HINTS);
        assert_true(exercise->case_count >= 4 && strstr(exercise->variant.source.text, "TODO"));
        assert_true(count_answers(exercise, "// fails") > 0);
        assert_true(lesson->subject.kind == SUBJECT_PROGRAM || count_answers(exercise, "// passes") > 0);
    }
}

int main(void) {
    text_use_utf8();
    if (!catalog_load(NULL, &catalog, &(Error){0}))
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_first_tracks_keep_their_lessons)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    failed += rig_run_table("lessons", catalog.entries, (size_t)catalog.count, sizeof(CatalogEntry), test_lesson);
    catalog_free(&catalog);
    return failed;
}
