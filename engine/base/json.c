#include "base/json.h"

#include "base/arena.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

json_t *json_clean(const char *bytes, size_t length) {
    Text clean = {0};
    text_add_clean(&clean, bytes, length);
    json_t *string = json_string(text_string(&clean));
    text_free(&clean);
    return string;
}

json_t *json_of_text(const char *string) {
    Text clean = {0};
    message_add_clean(&clean, string);
    json_t *json = json_string(text_string(&clean));
    text_free(&clean);
    return json;
}

json_t *json_format(const char *format, ...) {
    Text text = {0};
    TEXT_FORMAT_REST(&text, format);
    json_t *json = json_string(text_string(&text));
    text_free(&text);
    return json;
}

// Only what has a message in it is copied: a long report shares most of its values.
json_t *json_in_english(json_t *json) {
    if (json_is_string(json) && message_is_in(json_string_value(json))) {
        Arena arena = {0};
        const char *words = message_english(&arena, json_string_value(json));
        json_t *english = json_clean(words, strlen(words));
        arena_free(&arena);
        return english;
    }
    json_t *copy = NULL;
    void *member = json_object_iter(json);
    for (size_t i = 0; member || i < json_array_size(json); i++, member = json_object_iter_next(json, member)) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(json, i),
               *english = json_in_english(value);
        copy = copy || english == value ? copy : json_copy(json);
        if (english != value && member)
            json_object_set(copy, json_object_iter_key(member), english);
        else if (english != value)
            json_array_set(copy, i, english);
        json_decref(english);
    }
    return copy ? copy : json_incref(json);
}

json_t *json_of_shape(Shape shape) {
    return json_pack("[III]", (json_int_t)shape.axis[0], (json_int_t)shape.axis[1], (json_int_t)shape.axis[2]);
}

bool json_to_shape(const json_t *array, Shape *shape) {
    Shape read;
    for (size_t i = 0; i < 3; i++) {
        if (json_array_size(array) != 3 || !json_is_integer(json_array_get(array, i)))
            return false;
        read.axis[i] = json_integer_value(json_array_get(array, i));
    }
    *shape = read;
    return true;
}

const char *json_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double json_number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

int json_int_at(const json_t *object, const char *key) {
    return (int)fmin(fmax(json_number_at(object, key), INT_MIN), INT_MAX);
}

json_t *json_of_bytes(const char *bytes, size_t length) {
    char *digits = must(malloc(2 * length + 1));
    for (size_t i = 0; i < 2 * length; i++)
        digits[i] = "0123456789abcdef"[(unsigned char)bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    json_t *string = json_stringn_nocheck(digits, 2 * length);
    free(digits);
    return string;
}

void json_add_bytes(const json_t *string, Text *bytes) {
    const char *digits = json_string_value(string);
    for (size_t i = 0; i + 1 < json_string_length(string); i += 2)
        text_append(bytes, &(char){(char)strtol((char[]){digits[i], digits[i + 1], 0}, NULL, 16)}, 1);
}

Hash hash_json(Hash hash, const json_t *json) {
    char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
    hash = hash_string(hash, text ? text : "");
    free(text);
    return hash;
}
