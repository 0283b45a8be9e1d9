#include "base/json.h"

#include "base/arena.h"

#include <limits.h>
#include <math.h>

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
