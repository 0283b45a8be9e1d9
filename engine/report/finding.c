#include "report/finding.h"

#include "base/hash.h"
#include "base/respell.h"
#include "report/fields.h"

#include <stdio.h>
#include <stdlib.h>

#define X(kind) kind,
static const char *const kinds[] = {FINDING_KINDS(X) REMARK, NULL};
#undef X
#define X(id, name, kind) name,
static const char *const ids[] = {"", MESSAGE_IDS(X) NULL};
#undef X

static const Field fields[] = {
    FIELD(Finding, kind, .words = kinds),
    FIELD(Finding, id, .zero = ZERO_IS_ABSENT, .words = ids),
    FIELD(Finding, file, .zero = ZERO_IS_NULL),
    FIELD(Finding, line, .zero = ZERO_IS_NULL, .most = INT32_MAX),
    FIELD(Finding, message, .zero = ZERO_IS_NULL),
    FIELD(Finding, thread, .known = FLAG(Finding, has_thread), .most = INT32_MAX),
    FIELD(Finding, block, .known = FLAG(Finding, has_thread), .most = INT32_MAX),
    FIELD(Finding, buffer, .zero = ZERO_IS_NULL),
    FIELD(Finding, index, .known = FLAG(Finding, has_index), .least = -0x1p63, .most = 0x1p63),
    FIELD(Finding, place.symbol, .zero = ZERO_IS_ABSENT, .most = MOST_COUNT),
    FIELD(Finding, place.parameter, .zero = ZERO_IS_ABSENT, .most = INT32_MAX),
    FIELD(Finding, place.offset, .zero = ZERO_IS_ABSENT, .least = -0x1p63, .most = 0x1p63),
    FIELD(Finding, place.size, .zero = ZERO_IS_ABSENT, .most = MOST_COUNT),
    FIELD(Finding, place.unit, .zero = ZERO_IS_ABSENT, .most = INT32_MAX),
    FIELD(Finding, count, .most = MOST_COUNT),
    FIELD(Finding, cut_short, .zero = ZERO_IS_VALUE),
    FIELD(Finding, summary, .zero = ZERO_IS_ABSENT),
    FIELD(Finding, other_line, .zero = ZERO_IS_ABSENT, .most = INT32_MAX),
    FIELD(Finding, other_file, .zero = ZERO_IS_ABSENT),
    FIELD(Finding, backend, .zero = ZERO_IS_ABSENT, .never_read = true),
    FIELD(Finding, params, .zero = ZERO_IS_ABSENT, .never_read = true),
};
static const RecordType type = RECORD_TYPE(Finding, fields);

// A run's own, and the one that has ended it.
enum { MOST_READ = 2 * MOST_KEPT_FINDINGS };

bool finding_is_remark(const Finding *finding) {
    return text_is(finding->kind, REMARK);
}

static bool same_finding(const Finding *a, const Finding *b) {
    if (finding_is_remark(a) && a->id != b->id)
        return false;
    return a->line == b->line && a->other_line == b->other_line && text_is(a->kind, b->kind) &&
           text_is(a->file, b->file) && text_is(a->buffer, b->buffer) && (a->line || text_is(a->message, b->message));
}

void findings_add(Findings *findings, const Finding *finding) {
    for (Finding *kept = findings->items; kept && kept < findings->items + findings_total(findings); kept++) {
        if (!same_finding(kept, finding))
            continue;
        uint64_t count = kept->count + finding->count;
        bool cut_short = kept->cut_short || finding->cut_short;
        if (finding->rank < kept->rank) {
            json_decref(kept->params);
            *kept = *finding;
            message_respell_for(kept->message, sizeof kept->message, kept->file);
            json_incref(kept->params);
        }
        kept->count = count;
        kept->cut_short = cut_short;
        return;
    }
    if ((finding_is_remark(finding) ? findings->remark_count : findings->count) < MOST_KEPT_FINDINGS)
        findings_append(findings, finding);
}

void findings_append(Findings *findings, const Finding *finding) {
    int total = findings_total(findings), place = finding_is_remark(finding) ? total : findings->count;
    findings->items = must(reallocarray(findings->items, (size_t)total + 1, sizeof *finding));
    memmove(findings->items + place + 1, findings->items + place, (size_t)(total - place) * sizeof *finding);
    findings->items[place] = *finding;
    message_respell_for(findings->items[place].message, sizeof finding->message, finding->file);
    ++*(finding_is_remark(finding) ? &findings->remark_count : &findings->count);
    json_incref(finding->params);
}

Findings findings_copy(const Findings *findings) {
    Findings copy = {0};
    for (int i = 0; i < findings_total(findings); i++)
        findings_append(&copy, &findings->items[i]);
    return copy;
}

const Finding *findings_of_kind(const Findings *findings, const char *wanted) {
    for (int i = 0; i < findings->count; i++)
        if (text_word_index(wanted, findings->items[i].kind) >= 0)
            return &findings->items[i];
    return NULL;
}

void findings_free(Findings *findings) {
    for (int i = 0; i < findings_total(findings); i++)
        json_decref(findings->items[i].params);
    free(findings->items);
    *findings = (Findings){0};
}

int64_t source_place_key(const char *symbol) {
    return (int64_t)(hash_string(HASH_START, symbol) & ((1ULL << 52) - 1)) + 1;
}

const char *words_for_elements(Arena *arena, uint64_t count) {
    return arena_format(arena, MP_("%s element", "%s elements", count), label_count(count).text);
}

Finding finding_of_error(const Error *error) {
    Finding finding = {.kind = error->finding, .id = error->id, .line = error->line, .count = 1};
    snprintf(finding.file, sizeof finding.file, "%s", error->file);
    snprintf(finding.message, sizeof finding.message, "%s", error->message);
    return finding;
}

json_t *finding_json(const Finding *finding) {
    json_t *json = record_json(&type, finding);
    if (!finding->id)
        json_object_set_new(json, "id", json_string(finding->kind));
    return json;
}

static json_t *list_json(const Findings *findings, int first, int end) {
    json_t *list = json_array();
    for (int i = first; i < end; i++)
        json_array_append_new(list, finding_json(&findings->items[i]));
    return list;
}

json_t *findings_json(const Findings *findings) {
    return list_json(findings, 0, findings->count);
}

json_t *remarks_json(const Findings *findings) {
    return list_json(findings, findings->count, findings_total(findings));
}

bool finding_read(const json_t *json, Finding *finding, Error *error) {
    *finding = (Finding){0};
    return record_read(&type, json, finding, NULL, error);
}

static bool read_list(const json_t *json, Findings *findings, Error *error) {
    if (json_array_size(json) > MOST_READ)
        return FAIL_IMPOSSIBLE(error, "findings");
    for (size_t i = 0; i < json_array_size(json); i++) {
        Finding finding;
        if (!finding_read(json_array_get(json, i), &finding, error))
            return false;
        findings_append(findings, &finding);
    }
    return true;
}

bool findings_read(const json_t *result, Findings *findings, Error *error) {
    return read_list(json_object_get(result, "findings"), findings, error) &&
           read_list(json_object_get(result, "remarks"), findings, error);
}

const char *message_id_name(MessageId id) {
    return ids[id];
}

MessageId message_id_named(const char *name) {
    for (MessageId id = 0; ids[id]; id++)
        if (text_is(ids[id], name))
            return id;
    return MESSAGE_NONE;
}
