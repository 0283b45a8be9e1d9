// The simulator against a real GPU, instruction by instruction. The GPU's answers come from
// tests/fixtures/recorded/instructions.txt, or with CUDALAB_TEST_BACKEND=gpu from the one in this machine. Then
//
//     CUDALAB_RECORD=PATH      writes them to PATH: a hash for an exact form, every answer for an approximate one
//     CUDALAB_RECORD_ALL=PATH  writes every answer of every form
//
// CUDALAB_RECORDING=PATH reads such a file in place of the usual one. With every answer at hand, a failure names the
// operands even where there is no GPU.
#include "base/file.h"
#include "tests/support/instructions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_RECORDING = 1 << 26, ANSWERS_A_LINE = 8, DIFFERENCES_SHOWN = 4 };

typedef struct {
    const char *name;
    void (*spell)(Forms *forms);
} Group;

static const Group groups[] = {
    {"integer rows", forms_of_integer_rows},   {"float rows", forms_of_float_rows},
    {"compare rows", forms_of_compare_rows},   {"convert rows", forms_of_convert_rows},
    {"composed instructions", forms_composed}, {"atomics", forms_atomic},
    {"since Ampere", forms_since_ampere},
};

// A line of a recording, with the indented lines after it.
typedef struct {
    const char *name, *answers;
} Record;

static Arena arena;
static Record *records;
static int record_count;
static Rig simulator, gpu;
static bool live;
static Text brief_recording, full_recording;
static Cases cases;

static Forms forms_of(const Group *group) {
    Forms forms = {.architecture = 75};
    group->spell(&forms);
    return forms;
}

static bool read_recording(Error *error) {
    const char *path = getenv("CUDALAB_RECORDING");
    char *rest = NULL;
    if (!file_read(&arena,
                   path ? path : arena_format(&arena, "%s/tests/fixtures/recorded/instructions.txt", path_home()),
                   LARGEST_RECORDING, &rest, NULL, error))
        return false;
    while (*rest) {
        char *line = rest;
        while (*rest && (rest[0] != '\n' || rest[1] == ' '))
            rest++;
        if (*rest)
            *rest++ = '\0';
        const char *name = strsep(&line, " \n");
        if (line && name[0] != '#')
            *ARENA_PUSH(&arena, records, record_count) = (Record){name, line};
    }
    return true;
}

static uint64_t hash_of(const Form *form, const uint64_t *answers) {
    uint64_t hash = 0;
    for (int i = 0; i < cases.count; i++) {
        hash = (hash + 1 + form_essence(form, cases.operands[i], answers[i])) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

static void record(Text *recording, const Form *form, const uint64_t *answers, bool in_full) {
    text_add(recording, form->name);
    if (!in_full)
        text_format(recording, " =%016" PRIx64, hash_of(form, answers));
    for (int i = 0; in_full && i < cases.count; i++)
        text_format(recording, "%s %" PRIx64, i % ANSWERS_A_LINE ? "" : "\n", answers[i]);
    text_add(recording, "\n");
}

static bool answers_agree(const Form *form, const uint64_t *simulated, const uint64_t *real) {
    int differences = 0;
    for (int i = 0; i < cases.count; i++) {
        if (form_answers_agree(form, cases.operands[i], simulated[i], real[i]) || ++differences > DIFFERENCES_SHOWN)
            continue;
        fprintf(stderr, "%s of", form->name);
        for (int o = 0; o < form_operand_count(form); o++)
            fprintf(stderr, " %" PRIx64, cases.operands[i][o]);
        fprintf(stderr, " is %" PRIx64 ", but %" PRIx64 " on the GPU\n", simulated[i], real[i]);
    }
    if (differences > DIFFERENCES_SHOWN)
        fprintf(stderr, "%s differs in %d more cases\n", form->name, differences - DIFFERENCES_SHOWN);
    return differences == 0;
}

static bool agrees_with_gpu(const Form *form, int index, const uint64_t *simulated) {
    uint64_t real[FORM_MOST_CASES] = {0};
    form_run(&gpu, index, &cases, real);
    record(&brief_recording, form, real, form_is_approximate(form));
    record(&full_recording, form, real, true);
    return answers_agree(form, simulated, real);
}

static bool agrees_with_recording(const Form *form, const uint64_t *simulated) {
    const char *text = NULL;
    for (int i = 0; !text && i < record_count; i++)
        text = text_is(records[i].name, form->name) ? records[i].answers : NULL;
    if (!text) {
        fprintf(stderr, "%s has not been recorded\n", form->name);
        return false;
    }
    if (text[0] == '=') {
        bool same = strtoull(text + 1, NULL, 16) == hash_of(form, simulated);
        if (!same)
            fprintf(stderr, "%s differs from the GPU's recorded hash\n", form->name);
        return same;
    }
    uint64_t real[FORM_MOST_CASES] = {0};
    for (int i = 0; i < cases.count; i++) {
        char *end = NULL;
        real[i] = strtoull(text, &end, 16);
        text = end;
    }
    return answers_agree(form, simulated, real);
}

static void test_group(void **state) {
    Forms forms = forms_of(*state);
    if (live && 10 * gpu.device.facts.major + gpu.device.facts.minor < forms.architecture) {
        arena_free(&forms.arena);
        skip();
    }
    forms_load(&forms, &simulator);
    if (live)
        forms_load(&forms, &gpu);
    int differing = 0;
    for (int i = 0; i < forms.count; i++) {
        const Form *form = &forms.items[i];
        uint64_t simulated[FORM_MOST_CASES];
        form_cases(form, &cases);
        form_run(&simulator, i, &cases, simulated);
        differing += !(live ? agrees_with_gpu(form, i, simulated) : agrees_with_recording(form, simulated));
    }
    arena_free(&forms.arena);
    if (differing)
        fail_msg("%d of %d forms differ", differing, forms.count);
}

// A form's opcode as the tables spell it.
static const char *table_opcode(const Form *form) {
    static const char modifiers[] = "rn rz rm rp rni rzi rmi rpi ftz approx full relu satfinite";
    char *rest = arena_copy(&arena, form->name, strcspn(form->name, ":"));
    const char *opcode = strsep(&rest, ".");
    for (char *part; (part = strsep(&rest, "."));) {
        if (text_word_index("b16 b32 b64", part) >= 0)
            part[0] = 'u';
        if (text_ends(part, "x2"))
            part[strlen(part) - 2] = '\0';
        if (text_word_index(modifiers, part) < 0)
            opcode = arena_format(&arena, "%s.%s", opcode, part);
    }
    return opcode;
}

static void test_every_row_has_a_form(void **state) {
    (void)state;
    const Row **covered = NULL;
    size_t count = 0;
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        Forms forms = forms_of(&groups[group]);
        for (int i = 0; i < forms.count; i++)
            *ARENA_PUSH(&arena, covered, count) = row_find(table_opcode(&forms.items[i]));
        arena_free(&forms.arena);
    }
    for (size_t table = 0; table < COUNT_OF(row_tables); table++) {
        for (const Row *row = row_tables[table]; row->opcodes; row++) {
            bool found = row->opcodes[0] == '_';
            for (size_t i = 0; !found && i < count; i++)
                found = covered[i] == row;
            if (!found)
                fail_msg("no form runs %s", row->opcodes);
        }
    }
}

static bool save(const char *variable, Text *recording, Error *error) {
    const char *path = getenv(variable);
    const char *contents =
        arena_format(&arena, "# The answers of an %s, written by tests/unit/test_instructions.c.\n%s",
                     gpu.device.facts.name, text_string(recording));
    text_free(recording);
    return !path || file_write(path, contents, strlen(contents), error);
}

static int run_groups(void) {
    struct CMUnitTest tests[1 + COUNT_OF(groups)] = {cmocka_unit_test(test_every_row_has_a_form)};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        tests[i + 1] =
            (struct CMUnitTest){.name = groups[i].name, .test_func = test_group, .initial_state = (void *)&groups[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    const char *backend = getenv("CUDALAB_TEST_BACKEND");
    live = backend && text_is(backend, "gpu");
    rig_open_simulator(&simulator);
    if (live)
        rig_open(&gpu);
    Error error;
    bool ok = live || read_recording(&error);
    int failures = ok ? run_groups() : 0;
    if (live) {
        ok = save("CUDALAB_RECORD", &brief_recording, &error) && save("CUDALAB_RECORD_ALL", &full_recording, &error);
        rig_close(&gpu);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error_line(&error).text);
    rig_close(&simulator);
    arena_free(&arena);
    return failures || !ok;
}
