#include "base/json.h"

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
    return json_clean(string, strlen(string));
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

double json_total_at(const json_t *objects, const char *key) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        total += json_number_at(json_array_get(objects, i), key);
    return total;
}

json_t *json_unknown_counters(void) {
    return json_pack("{sn sn sn sn sn sn}", "global_load_requests", "global_load_sectors", "global_store_requests",
                     "global_store_sectors", "shared_requests", "shared_wavefronts");
}
