// This program's own values to JSON and back.
#pragma once
#include "base/hash.h"
#include "base/shape.h"
#include "base/text.h"

#include <jansson.h>

json_t *json_clean(const char *bytes, size_t length); // any bytes as a string that is safe to show
json_t *json_of_text(const char *string);             // the same, but its messages stay packed
json_t *json_in_english(json_t *json);                // for scripts: a new reference, with every message in words
json_t *json_format(const char *format, ...) PRINTF_LIKE(1, 2); // as json_sprintf, for a format with messages
json_t *json_of_bytes(const char *bytes, size_t length);        // any bytes, to be had back as they are
void json_add_bytes(const json_t *string, Text *bytes);
Hash hash_json(Hash hash, const json_t *json); // which may be NULL
json_t *json_of_shape(Shape shape);
bool json_to_shape(const json_t *array, Shape *shape);           // a failure changes nothing
const char *json_text_at(const json_t *object, const char *key); // "" if absent
double json_number_at(const json_t *object, const char *key);    // 0 if absent
int json_int_at(const json_t *object, const char *key);          // the same, held within an int
