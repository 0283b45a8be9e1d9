#include "base/json.h"
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    size_t start, length;
} Span;

// clang-format off
static const char *const numbers[] = {
    "0", "1", "2", "3", "-1", "31", "32", "33", "255", "1025", "65536", "2147483647", "2147483648", "-2147483648",
    "4294967296", "9007199254740993", "4611686018427387904", "9223372036854775807", "-9223372036854775808", "0.5",
    "1e-300", "1e300", "-1e300"};
static const char *const marks[] = {
    "{", "}", "[", "]", "(", ")", ",", ":", ";", ".", "-", "!", "|", "^", "/", "%", "\"", "\n", "\r", "\t", " ", "&a ",
    "*a", "<<: ", "{}", "[]", "\u00a0", "“", "漢", "\xff", "\x1b"};
static const char *const values[] = {
    "null", "true", "[]", "{}", "[[]]", "[{}]", "\"\"", "\"\\u001b[2J\\n\\t\\u009b漢\\u0301\"", "\"%n%s\"", "[0,0,0]"};
// clang-format on

static bool in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static Span any_word(const char *text, size_t length, Dice *dice) {
    size_t start = dice_roll(dice, length + 1), end = start;
    while (start && in_word(text[start]) && in_word(text[start - 1]))
        start--;
    while (end < length && in_word(text[end]))
        end++;
    return (Span){start, end - start + (start == end && end < length)};
}

static Span any_line(const char *text, size_t length, Dice *dice) {
    size_t start = dice_roll(dice, length + 1);
    while (start && text[start - 1] != '\n')
        start--;
    size_t width = strcspn(text + start, "\n");
    return (Span){start, width + (start + width < length)};
}

static void replace(Text *input, Span old, const char *bytes, size_t length) {
    Text changed = {0};
    text_append(&changed, input->data, old.start);
    text_append(&changed, bytes, length);
    text_append(&changed, input->data + old.start + old.length, input->length - old.start - old.length);
    text_free(input);
    *input = changed;
}

static void change_text(Text *input, const char *donor, Dice *dice) {
    Span (*choose)(const char *, size_t, Dice *) = dice_roll(dice, 3) ? any_word : any_line;
    Span old = choose(input->data, input->length, dice), part = choose(donor, strlen(donor), dice);
    const char *stock = dice_roll(dice, 2) ? DICE_PICK(dice, numbers) : DICE_PICK(dice, marks);
    switch (dice_roll(dice, 6)) {
    case 0: replace(input, old, "", 0); break;
    case 1: replace(input, (Span){old.start, 0}, donor + part.start, part.length); break;
    case 2:
    case 3: replace(input, old, donor + part.start, part.length); break;
    default: replace(input, (Span){old.start, choose == any_word ? old.length : 0}, stock, strlen(stock)); break;
    }
}

// A member of an object or an array, at any depth.
typedef struct {
    json_t *parent, *value;
    const char *key;
    size_t index;
} Member;

static Member any_member(json_t *parent, Dice *dice) {
    size_t count = json_array_size(parent) + json_object_size(parent);
    if (!count)
        return (Member){0};
    Member member = {.parent = parent, .index = dice_roll(dice, count)};
    void *place = json_object_iter(parent);
    for (size_t i = 0; place && i < member.index; i++)
        place = json_object_iter_next(parent, place);
    member.key = json_object_iter_key(place);
    member.value = place ? json_object_iter_value(place) : json_array_get(parent, member.index);
    Member deeper = dice_roll(dice, 8) ? any_member(member.value, dice) : (Member){0};
    return deeper.parent ? deeper : member;
}

// Most members of a message are plain values at its top, and most of what can go wrong lies deeper.
static Member deep_member(json_t *message, Dice *dice) {
    Member member = any_member(message, dice);
    for (int tries = 0; tries < 4 && member.parent == message; tries++)
        member = any_member(message, dice);
    return member;
}

// What the donor has under the same key, or else anything of its own.
static json_t *borrowed(json_t *donor, const char *key, Dice *dice) {
    Member member = any_member(donor, dice);
    for (int tries = 0; key && tries < 64 && !(member.key && text_is(member.key, key)); tries++)
        member = any_member(donor, dice);
    return member.value ? json_deep_copy(member.value) : json_null();
}

static void change_value(json_t *message, json_t *donor, Dice *dice) {
    Member old = deep_member(message, dice);
    if (!old.parent)
        return;
    uint64_t way = dice_roll(dice, 8);
    const char *stock = json_is_number(old.value) && way > 3 ? DICE_PICK(dice, numbers) : DICE_PICK(dice, values);
    json_t *value = way == 0                                 ? NULL
                    : way <= 2                               ? borrowed(donor, old.key, dice)
                    : way <= 5 && !json_is_number(old.value) ? borrowed(message, NULL, dice)
                                                             : json_loads(stock, JSON_DECODE_ANY, NULL);
    if (old.key && value)
        json_object_set_new(old.parent, old.key, value);
    else if (old.key)
        json_object_del(old.parent, old.key);
    else if (!value)
        json_array_remove(old.parent, old.index);
    else
        (way == 1 ? json_array_insert_new : json_array_set_new)(old.parent, old.index, value);
}

static void change_json(Text *input, const char *donor, Dice *dice) {
    Span old = any_line(input->data, input->length, dice), part = any_line(donor, strlen(donor), dice);
    json_t *message = json_loadb(input->data + old.start, old.length, 0, NULL),
           *other = json_loadb(donor + part.start, part.length, 0, NULL);
    if (message) {
        change_value(message, other, dice);
        char *line = must(json_dumps(message, JSON_COMPACT));
        replace(input, (Span){old.start, old.length - (input->data[old.start + old.length - 1] == '\n')}, line,
                strlen(line));
        free(line);
    }
    json_decref(message);
    json_decref(other);
}

void fuzz_mutate(const FuzzTarget *target, const Seeds *seeds, Dice *dice, Text *input) {
    for (uint64_t changes = 1 + dice_roll(dice, 3); changes > 0; changes--) {
        Text donor = {0};
        text_add(&donor, dice_roll(dice, 2) ? input->data : seeds->texts[dice_roll(dice, (uint64_t)seeds->count)]);
        (target->is_json && dice_roll(dice, 16) ? change_json : change_text)(input, donor.data, dice);
        text_free(&donor);
    }
}
