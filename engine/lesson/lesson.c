// What a loaded lesson is made of.
#include "lesson/lesson.h"

#include "base/file.h"

int lesson_short_id_length(const char *id) {
    const char *name = file_name(id), *end = name + strspn(name, "0123456789");
    return (int)(end > name && *end == '-' ? (size_t)(end - id) : strlen(id));
}

static int add_reference(const Subject *subject, const SourceFile **sources) {
    *sources = subject->own_reference ? &subject->own_reference->variant.source : NULL;
    return *sources != NULL;
}

void lesson_sources(const Lesson *lesson, const SourceFile *sources[MOST_SOURCES + 1]) {
    int count = add_reference(&lesson->subject, sources);
    for (int i = 0; i < lesson->subject.variant_count; i++)
        sources[count++] = &lesson->subject.variants[i].source;
    if (lesson->exercise) {
        sources[count++] = &lesson->exercise->variant.source;
        sources[count++] = &lesson->exercise->solution;
        count += add_reference(lesson->exercise->variant.subject, sources + count);
    }
    sources[count] = NULL;
}
