// What a loaded lesson is made of.
#include "lesson/lesson.h"

#include "base/file.h"

static const char *joined(Arena *arena, const char *first, char mark, const char *second) {
    return second ? arena_format(arena, "%s%c%s", first, mark, second) : arena_string(arena, first);
}

void lesson_name(Lesson *lesson, const char *key, const char *option) {
    Arena *arena = &lesson->arena;
    lesson->subject.key = arena_string(arena, key);
    lesson->subject.address = joined(arena, lesson->subject.id, ' ', option);
    for (int i = 0; i < lesson->exercise_count; i++) {
        Exercise *exercise = &lesson->exercises[i];
        exercise->id = joined(arena, lesson->subject.id, '.', exercise->name);
        exercise->key = joined(arena, key, '.', exercise->name);
        exercise->address = joined(arena, exercise->id, ' ', option);
    }
}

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
    for (int i = 0; i < lesson->exercise_count; i++) {
        sources[count++] = &lesson->exercises[i].variant.source;
        sources[count++] = &lesson->exercises[i].solution;
        count += add_reference(lesson->exercises[i].variant.subject, sources + count);
    }
    sources[count] = NULL;
}
