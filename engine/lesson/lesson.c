// What a loaded lesson is made of.
#include "lesson/lesson.h"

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
