#include "report/fields.h"

#include "base/json.h"

#include <stdlib.h>

// So far back a record looks for one like itself, to take over its JSON values.
enum { RECORDS_COMPARED = 16 };

// What every list in a record looks like, whatever its items are.
typedef struct {
    const char *items;
    size_t count;
} List;

bool amounts_equal(Amounts a, Amounts b) {
    size_t same = 0;
    for (size_t i = 0; i < a.count; i++)
        for (size_t k = 0; k < b.count; k++)
            same += a.items[i].value == b.items[k].value && text_is(a.items[i].name, b.items[k].name);
    return a.items && b.items && same == a.count && same == b.count;
}

static List list_at(const void *at) {
    List list;
    memcpy(&list, at, sizeof list);
    return list;
}

static const void *pointer_at(const void *at) {
    const void *pointer = NULL;
    memcpy((void *)&pointer, at, sizeof pointer);
    return pointer;
}

static void set_pointer(void *at, const void *pointer) {
    memcpy(at, (const void *)&pointer, sizeof pointer);
}

static double number_at(const Field *field, const void *at) {
    return field->type == FIELD_INT     ? *(const int *)at
           : field->type == FIELD_INT64 ? (double)*(const int64_t *)at
           : field->type == FIELD_REAL  ? *(const double *)at
                                        : 0;
}

static bool is_zero(const Field *field, const char *at) {
    for (size_t i = 0; i < (field->type == FIELD_CHARS ? 1 : field->size); i++)
        if (at[i])
            return false;
    return true;
}

// Nearly all text is plain ASCII, which needs no cleaning.
static json_t *text_json(const char *text) {
    const char *end = text;
    while (*end >= ' ' && *end <= '~')
        end++;
    return *end ? json_of_text(text) : json_stringn_nocheck(text, (size_t)(end - text));
}

static json_t *amounts_json(const Field *field, const Amounts *amounts) {
    json_t *json = json_object();
    for (size_t i = 0; i < amounts->count; i++) {
        double value = amounts->items[i].value;
        json_object_set_new(json, amounts->items[i].name,
                            field->whole ? json_integer((json_int_t)value) : json_real(value));
    }
    return json;
}

static json_t *value_json(const Field *field, const void *at) {
    switch (field->type) {
    case FIELD_BOOL: return json_boolean(*(const bool *)at);
    case FIELD_INT: return json_integer(*(const int *)at);
    case FIELD_INT64: return json_integer(*(const int64_t *)at);
    case FIELD_REAL: return json_real(*(const double *)at);
    case FIELD_SHAPE: return json_of_shape(*(const Shape *)at);
    case FIELD_ENUM: return json_string(field->words[*(const unsigned *)at]);
    case FIELD_CHARS: return text_json(at);
    case FIELD_TEXT: return text_json(pointer_at(at));
    case FIELD_JSON: return json_incref(*(json_t *const *)at);
    case FIELD_AMOUNTS: return amounts_json(field, at);
    case FIELD_NESTED: break;
    }
    return field->list ? records_json(field->list, list_at(at).items, list_at(at).count)
                       : record_json(field->record, pointer_at(at));
}

static json_t *json_beside(const RecordType *type, const char *record, const char *earlier, const json_t *its_json) {
    json_t *json = json_object();
    for (const Field *field = type->fields; field < type->fields + type->count; field++) {
        const char *at = record + field->offset;
        bool missing = field->zero != ZERO_IS_VALUE && is_zero(field, at);
        if ((field->present && !record[field->present - 1]) || (missing && field->zero == ZERO_IS_ABSENT))
            continue;
        json_t *same = earlier && memcmp(at, earlier + field->offset, field->size) == 0
                           ? json_object_get(its_json, field->key)
                           : NULL;
        json_object_set_new_nocheck(json, field->key,
                                    missing || (field->known && !record[field->known - 1]) ? json_null()
                                    : same && !json_is_null(same)                          ? json_incref(same)
                                                                                           : value_json(field, at));
    }
    return json;
}

json_t *record_json(const RecordType *type, const void *record) {
    return type->write ? type->write(record) : json_beside(type, record, NULL, NULL);
}

// Two records are alike if their first fields are equal.
json_t *records_json(const RecordType *type, const void *records, size_t count) {
    const Field *first = type->fields;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const char *record = (const char *)records + i * type->size, *earlier = NULL;
        size_t back = 0;
        while (!earlier && ++back <= i && back <= RECORDS_COMPARED)
            if (memcmp(record - back * type->size + first->offset, record + first->offset, first->size) == 0)
                earlier = record - back * type->size;
        json_array_append_new(list, json_beside(type, record, earlier, json_array_get(list, i - back)));
    }
    return list;
}

static bool is_possible(const Field *field, const json_t *json, bool whole) {
    double number = json_number_value(json);
    return (!json || (whole ? json_is_integer(json) : json_is_number(json))) && number >= field->least &&
           number <= field->most;
}

static bool read_shape(const Field *field, const json_t *json, Shape *shape) {
    for (size_t i = 0; i < 3; i++)
        if (!is_possible(field, json_array_get(json, i), true))
            return false;
    return json_to_shape(json, shape);
}

static bool read_text(const Field *field, const char *text, void *at, Pool *pool) {
    unsigned word = 0;
    while (field->words && field->words[word] && !text_is(field->words[word], text))
        word++;
    if (field->words && !field->words[word])
        return field->type == FIELD_ENUM && field->zero != ZERO_IS_VALUE;
    if (field->type == FIELD_ENUM)
        *(unsigned *)at = word;
    else
        set_pointer(at, field->words ? field->words[word] : pool_text(pool, text));
    return true;
}

static bool read_amounts(const Field *field, const json_t *json, Amounts *amounts, Pool *pool) {
    Amount *items = must(calloc(json_object_size(json) + 1, sizeof *items));
    const char *name = NULL;
    json_t *value = NULL;
    bool ok = json_is_object(json);
    json_object_foreach((json_t *)json, name, value) {
        ok &= is_possible(field, value, field->whole);
        items[amounts->count++] = (Amount){pool_text(pool, name), json_number_value(value)};
    }
    amounts->items = pool_share(pool, items, amounts->count * sizeof *items);
    free(items);
    return ok;
}

// `json` is NULL for a value that is missing.
static bool read_plain(const Field *field, const json_t *json, void *at, Pool *pool) {
    switch (field->type) {
    case FIELD_BOOL: *(bool *)at = json_is_true(json); return true;
    case FIELD_INT: *(int *)at = (int)json_integer_value(json); return is_possible(field, json, true);
    case FIELD_INT64: *(int64_t *)at = json_integer_value(json); return is_possible(field, json, true);
    case FIELD_REAL: *(double *)at = json_number_value(json); return is_possible(field, json, false);
    case FIELD_SHAPE: return read_shape(field, json, at);
    case FIELD_CHARS: snprintf(at, field->size, "%s", json_is_string(json) ? json_string_value(json) : ""); return true;
    case FIELD_ENUM:
    case FIELD_TEXT: return json_is_string(json) && read_text(field, json_string_value(json), at, pool);
    case FIELD_AMOUNTS: return read_amounts(field, json, at, pool);
    default: return false;
    }
}

static void set_nested(const Field *field, void *at, const void *items, size_t count, size_t size, Pool *pool) {
    List list = {pool_share(pool, items, count * size), count};
    memcpy(at, &list, field->size); // a single record has only the pointer
}

static bool read_nested(const Field *field, const json_t *json, void *at, Pool *pool, Error *error) {
    const RecordType *type = field->list ? field->list : field->record;
    size_t count = field->list ? json_array_size(json) : 1;
    char *items = must(calloc(count + 1, type->size));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = record_read(type, field->list ? json_array_get(json, i) : json, items + i * type->size, pool, error);
    set_nested(field, at, items, count, type->size, pool);
    free(items);
    return ok;
}

bool record_read(const RecordType *type, const json_t *json, void *record, Pool *pool, Error *error) {
    if (type->read) {
        type->read(json, record);
        return true;
    }
    for (const Field *field = type->fields; field < type->fields + type->count; field++) {
        const json_t *value = field->never_read ? NULL : json_object_get(json, field->key);
        char *at = (char *)record + field->offset;
        if (value && field->present)
            ((bool *)record)[field->present - 1] = true;
        value = json_is_null(value) ? NULL : value;
        if (value && field->known)
            ((bool *)record)[field->known - 1] = true;
        if (!value && (field->zero != ZERO_IS_VALUE || field->known))
            continue;
        if (field->type == FIELD_NESTED ? !read_nested(field, value, at, pool, error)
                                        : !read_plain(field, value, at, pool) && !FAIL_IMPOSSIBLE(error, field->key))
            return false;
    }
    return true;
}

static void keep_nested(const Field *field, void *at, Pool *pool) {
    static const Field amount_fields[] = {FIELD(Amount, name, .zero = ZERO_IS_VALUE)};
    static const RecordType amount_type = RECORD_TYPE(Amount, amount_fields);
    const RecordType *type = field->record ? field->record : field->list ? field->list : &amount_type;
    size_t count = field->record ? 1 : list_at(at).count;
    char *items = must(calloc(count + 1, type->size));
    if (pointer_at(at))
        memcpy(items, pointer_at(at), count * type->size);
    for (size_t i = 0; i < count; i++)
        record_keep(type, items + i * type->size, pool);
    set_nested(field, at, items, count, type->size, pool);
    free(items);
}

void record_keep(const RecordType *type, void *record, Pool *pool) {
    for (const Field *field = type->fields; field < type->fields + type->count; field++) {
        char *at = (char *)record + field->offset;
        if (field->type == FIELD_TEXT && !field->words && pointer_at(at))
            set_pointer(at, pool_text(pool, pointer_at(at)));
        else if ((field->type == FIELD_NESTED || field->type == FIELD_AMOUNTS) &&
                 (pointer_at(at) || field->zero == ZERO_IS_VALUE))
            keep_nested(field, at, pool);
    }
}

double record_number(const RecordType *type, const void *record, const char *key) {
    for (const Field *field = type->fields; record && field < type->fields + type->count; field++)
        if (text_is(field->key, key))
            return number_at(field, (const char *)record + field->offset);
    return 0;
}

// The capacity is not stored: it is the count, rounded up to a power of two.
void *records_grow(void *records, size_t count, size_t size) {
    return count & (count - 1) ? records : must(reallocarray(records, count ? 2 * count : 1, size));
}
