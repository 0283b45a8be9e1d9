// What must hold for every expression and every spelling of a lesson, tried on seeded samples.
#include "base/file.h"
#include "base/json.h"
#include "tests/support/samples.h"
#include "tests/support/shell.h"

#include <iconv.h>
#include <stdlib.h>
#include <yaml.h>

// The model computes in 128 bits as it prints, and knows how loosely each operator binds.
typedef struct {
    __int128 value;
    bool fails;
    int level;
    const char *text;
} Term;

enum { LEVEL_UNARY = 6, LEVEL_POWER, LEVEL_PRIMARY };

static const struct {
    const char *mark;
    int level;
} operators[] = {{"||", 0}, {"&&", 1},          {"==", 2},  {"!=", 2},  {"<", 3},        {"<=", 3},
                 {">", 3},  {">=", 3},          {"+", 4},   {"-", 4},   {"*", 5},        {"/", 5},
                 {"%", 5},  {"^", LEVEL_POWER}, {"min", 8}, {"max", 8}, {"ceil_div", 8}, {"round_up", 8}};

static const Scope scope = {
    .names = {"n", "block.x", "zero", "least", "most"}, .values = {1000, 7, 0, INT64_MIN, INT64_MAX}, .count = 5};

static bool fits(__int128 value) {
    return value >= INT64_MIN && value <= INT64_MAX;
}

static __int128 model_power(__int128 base, __int128 exponent) {
    if (base >= -1 && base <= 1)
        return !exponent ? 1 : exponent % 2 ? base : base * base;
    __int128 value = 1;
    for (; exponent > 0 && fits(value); exponent--)
        value *= base;
    return value;
}

static Term model(size_t which, Term left, Term right) {
    const char *mark = operators[which].mark;
    __int128 a = left.fails ? 0 : left.value, b = right.fails ? 0 : right.value, divisor = b ? b : 1;
    __int128 up = a / divisor + (a % divisor * divisor > 0);
    const __int128 values[] = {a || b,        a && b,        a == b, a != b,      a<b, a <= b, a> b, a >= b,
                               a + b,         a - b,         a * b,  a / divisor, a % divisor,       model_power(a, b),
                               a < b ? a : b, a > b ? a : b, up,     up * b};
    bool skips = (text_is(mark, "||") && a) || (text_is(mark, "&&") && !a);
    bool divides = text_word_index("/ % ceil_div round_up", mark) >= 0;
    return (Term){.value = values[which],
                  .fails = left.fails || (right.fails && !skips) || !fits(values[which]) ||
                           (divides && (!b || !fits(a / divisor))) || (text_is(mark, "^") && b < 0),
                  .level = operators[which].level};
}

static const char *spelt(Term term, int level, Dice *dice) {
    bool brackets = term.level < level || !dice_roll(dice, 10);
    return arena_format(shell_arena(), brackets ? "(%s)" : dice_roll(dice, 2) ? " %s " : "%s", term.text);
}

static Term any_term(Dice *dice, int depth) {
    Arena *arena = shell_arena();
    uint64_t form = dice_roll(dice, depth ? 12 : 2), small = dice_roll(dice, 10), name = small % 5;
    if (form == 0)
        return (Term){small, false, LEVEL_PRIMARY, arena_format(arena, "%d", (int)small)};
    if (form == 1)
        return (Term){scope.values[name], false, LEVEL_PRIMARY, scope.names[name]};
    Term a = any_term(dice, depth - 1), b = any_term(dice, depth - 1);
    if (form == 2) {
        __int128 value = a.fails ? 0 : small % 2 ? -a.value : !a.value;
        return (Term){value, a.fails || !fits(value), LEVEL_UNARY,
                      arena_format(arena, "%c%s", small % 2 ? '-' : '!', spelt(a, LEVEL_UNARY, dice))};
    }
    if (form == 3) {
        Term c = any_term(dice, depth - 1), taken = a.value ? b : c;
        return (Term){taken.value, a.fails || taken.fails, LEVEL_PRIMARY,
                      arena_format(arena, "if(%s,%s, %s)", a.text, b.text, c.text)};
    }
    size_t which = dice_roll(dice, COUNT_OF(operators));
    Term term = model(which, a, b);
    bool is_power = term.level == LEVEL_POWER;
    const char *left = spelt(a, is_power ? LEVEL_PRIMARY : term.level, dice);
    const char *right = spelt(b, is_power ? LEVEL_UNARY : term.level + 1, dice);
    term.text = term.level == LEVEL_PRIMARY ? arena_format(arena, "%s(%s, %s)", operators[which].mark, a.text, b.text)
                                            : arena_format(arena, "%s%s%s", left, operators[which].mark, right);
    return term;
}

static void a_printed_expression_has_the_models_value(void **state) {
    (void)state;
    Dice dice = {1};
    int failures = 0;
    for (int i = 0; i < 10000; i++) {
        Term term = any_term(&dice, 1 + i % 4);
        int64_t value = 0;
        Error error;
        bool ok = expression_value(term.text, &scope, &value, &error);
        if (ok == term.fails || (ok && value != term.value) || !expression_check(term.text, &scope, &error))
            fail_msg("%s gave %s", term.text,
                     ok ? arena_format(shell_arena(), "%lld", (long long)value) : error.message);
        failures += term.fails;
    }
    assert_in_range(failures, 500, 5000);
}

// Writes a lesson again through libyaml, with any style for each value and aliases for some that come twice.
typedef struct {
    yaml_document_t document;
    Dice *dice;
    json_t *numbers; // of the nodes so far, by their JSON
} Speller;

static int respell(Speller *speller, json_t *json) {
    char *flat = must(json_dumps(json, JSON_ENCODE_ANY));
    int node = (int)json_number_at(speller->numbers, flat), style = (int)dice_roll(speller->dice, 30);
    if (!node || dice_roll(speller->dice, 2)) {
        const char *text = json_is_string(json) ? json_string_value(json) : flat;
        if (strstr(text, "\n ") && 1 + style % 5 == YAML_FOLDED_SCALAR_STYLE)
            style--; // libyaml would fold an indented line, which changes the text
        node = json_is_object(json) ? yaml_document_add_mapping(&speller->document, NULL, 1 + style % 2)
               : json_is_array(json)
                   ? yaml_document_add_sequence(&speller->document, NULL, 1 + style % 2)
                   : yaml_document_add_scalar(&speller->document, NULL, (yaml_char_t *)text, -1, 1 + style % 5);
        for (size_t i = 0; i < json_array_size(json); i++)
            yaml_document_append_sequence_item(&speller->document, node, respell(speller, json_array_get(json, i)));
        for (void *place = json_object_iter(json); place; place = json_object_iter_next(json, place)) {
            int key = yaml_document_add_scalar(&speller->document, NULL, (yaml_char_t *)json_object_iter_key(place), -1,
                                               1 + style % 3);
            yaml_document_append_mapping_pair(&speller->document, node, key,
                                              respell(speller, json_object_iter_value(place)));
        }
        json_object_set_new(speller->numbers, flat, json_integer(node));
    }
    free(flat);
    return node;
}

static void write_respelt(const char *sample, const char *path, Dice *dice) {
    Speller speller = {.dice = dice, .numbers = json_object()};
    json_t *json = sample_json(sample);
    int unmarked = (int)dice_roll(dice, 4);
    yaml_document_initialize(&speller.document, NULL, NULL, NULL, unmarked & 1, unmarked >> 1);
    respell(&speller, json);
    yaml_emitter_t emitter;
    FILE *file = must(fopen(path, "we"));
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, file);
    yaml_emitter_set_indent(&emitter, 2 + (int)dice_roll(dice, 4));
    yaml_emitter_set_unicode(&emitter, (int)dice_roll(dice, 2));
    assert_true(yaml_emitter_dump(&emitter, &speller.document) && yaml_emitter_close(&emitter));
    yaml_emitter_delete(&emitter);
    fclose(file);
    json_decref(json);
    json_decref(speller.numbers);
}

// Saves a file again as some editor would.
static void write_resaved(const char *from, const char *path, Dice *dice) {
    static const char *const ends[] = {"\n", "\r\n", "\r"}, *const blanks[] = {"", "", " ", "  ", "\t", "         "},
                             *const encodings[] = {"UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE"};
    char *rest = NULL;
    assert_true(file_read(shell_arena(), from, YAML_LARGEST_FILE, &rest, NULL, &(Error){0}));
    size_t encoding = dice_roll(dice, COUNT_OF(encodings));
    const char *end = DICE_PICK(dice, ends);
    Text text = {0};
    text_add(&text, encoding ? "\ufeff" : "");
    for (bool last_end = dice_roll(dice, 2); rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        text_format(&text, "%s%s%s", line, DICE_PICK(dice, blanks), (rest && *rest) || last_end ? end : "");
    }
    size_t room = 2 * text.length;
    char *saved = arena_alloc(shell_arena(), room), *in = text.data, *out = saved;
    iconv_t converter = iconv_open(encodings[encoding], "UTF-8");
    assert_int_equal(iconv(converter, &in, &text.length, &out, &room), 0);
    iconv_close(converter);
    assert_true(file_write(path, saved, (size_t)(out - saved), &(Error){0}));
    text_free(&text);
}

static void forget_places(json_t *json) {
    json_object_del(json, "line");
    json_object_del(json, "lesson");
    for (size_t i = 0; i < json_array_size(json); i++)
        forget_places(json_array_get(json, i));
    for (void *place = json_object_iter(json); place; place = json_object_iter_next(json, place))
        forget_places(json_object_iter_value(place));
}

// The texts of the lesson, and what it has a worker do.
static json_t *meaning_of(const char *sample, const char *path) {
    Lesson lesson;
    Error error;
    if (!sample_load(sample, path, &lesson, &error))
        fail_msg("%s: %s", sample, error_line(&error).text);
    json_t *meaning = json_pack("[ssss?s?i]", lesson.subject.title, lesson.summary, lesson.theory, lesson.answer,
                                lesson.exercise ? lesson.exercise->task : NULL, lesson.claims.count);
    for (int i = 0; i < lesson.experiment_count; i++)
        json_array_append_new(meaning, json_string(lesson.experiments[i].text));
    for (int i = 0; i < lesson.subject.variant_count + !!lesson.exercise; i++) {
        const Variant *variant =
            i < lesson.subject.variant_count ? &lesson.subject.variants[i] : &lesson.exercise->variant;
        Plan plan;
        plan_make(&(Settings){.subject = &lesson.subject, .target = ON_SIM}, variant, &plan, &error);
        forget_places(plan.request);
        json_array_append_new(meaning,
                              json_pack("[sss?o?]", variant->name, variant->about, plan.because, plan.request));
    }
    lesson_free(&lesson);
    return meaning;
}

static void assert_same_meaning(const json_t *clean, const char *sample, const char *path) {
    json_t *meaning = meaning_of(sample, path);
    assert_int_equal(json_array_size(meaning), json_array_size(clean));
    for (size_t i = 0; i < json_array_size(clean); i++)
        if (!json_equal(json_array_get(meaning, i), json_array_get(clean, i)))
            fail_msg("%s has become\n%s", sample, json_dumps(json_array_get(meaning, i), JSON_ENCODE_ANY));
    json_decref(meaning);
}

static void a_lesson_spelt_and_saved_otherwise_means_the_same(void **state) {
    (void)state;
    Dice dice = {2};
    Samples samples = samples_find(shell_arena(), "lessons examples");
    assert_true(samples.count > 1);
    for (int i = 0; i < samples.count; i++) {
        const char *sample = samples.paths[i], *folder = arena_format(shell_arena(), "ders %d – урок", i),
                   *path = arena_format(shell_arena(), "%s/çalışma.yml", folder);
        json_t *clean = meaning_of(sample, sample);
        Lesson lesson;
        assert_true(sample_load(sample, sample, &lesson, &(Error){0}));
        for (const Variant *variant = lesson.subject.variants;
             variant < lesson.subject.variants + lesson.subject.variant_count; variant++)
            write_resaved(variant->source.path, arena_format(shell_arena(), "%s/%s", folder, variant->source.name),
                          &dice);
        lesson_free(&lesson);
        write_resaved(sample, path, &dice);
        assert_same_meaning(clean, sample, path);
        write_respelt(sample, path, &dice);
        write_resaved(path, path, &dice);
        assert_same_meaning(clean, sample, path);
        json_decref(clean);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_printed_expression_has_the_models_value),
        cmocka_unit_test(a_lesson_spelt_and_saved_otherwise_means_the_same),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
