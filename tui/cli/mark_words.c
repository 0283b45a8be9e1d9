#include "tui/cli/mark_words.h"

#include "base/json.h"
#include "subject/settings.h"
#include "tui/text/analysis.h"

const char *mark_cause(Arena *arena, const json_t *mark) {
    const json_t *finding = json_array_get(json_object_get(mark, "findings"), 0);
    const char *message = json_text_at(mark, "message"), *found = json_text_at(finding, "message");
    return strstr(message, found)
               ? message
               : arena_format(arena, M_("Line %.0f: %s") "\n%s", json_number_at(finding, "line"), found, message);
}

static const char *status_words(const char *status) {
    static const char *const words[] = {M_("passed"),     M_("failed"),   M_("missing"),    M_("ambiguous"),
                                        M_("unreadable"), M_("ungraded"), M_("not started")};
    int index = text_word_index("passed failed missing ambiguous unreadable ungraded", status);
    return words[index < 0 ? COUNT_OF(words) - 1 : (size_t)index];
}

const char *mark_summary(Arena *arena, const json_t *mark) {
    const char *status = json_text_at(mark, "status"), *reason = json_text_at(mark, "reason");
    const json_t *seed = json_object_get(json_object_get(mark, "params"), SEED_NAME);
    if (!text_is(status, "failed"))
        return status_words(status);
    const char *words = arena_format(arena, M_("failed case %.0f of %.0f, %s"), json_number_at(mark, "failed_case"),
                                     json_number_at(mark, "cases"), kind_name(reason));
    return json_is_integer(seed) && !text_is(reason, "compile")
               ? arena_format(arena, "%s, " M_("seed %.0f"), words, json_number_value(seed))
               : words;
}
