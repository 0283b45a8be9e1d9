// Command lines for the build, and where its ingredients are.
#include "base/file.h"
#include "compile/run.h"
#include "exec/builder.h"

#include <limits.h>
#include <stdarg.h>

void words_add(Builder *builder, Words *words, const char *format, ...) {
    char word[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    *ARENA_PUSH(builder->arena, words->words, words->count) = arena_string(builder->arena, word);
}

void words_add_all(Builder *builder, Words *words, const Words *more) {
    for (int i = 0; i < more->count; i++)
        *ARENA_PUSH(builder->arena, words->words, words->count) = more->words[i];
}

Hash hash_words(Hash hash, const char **words, int count) {
    for (int i = 0; i < count; i++)
        hash = hash_string(hash, words[i]);
    return hash_string(hash, "");
}

Words builder_nvcc(Builder *builder) {
    Words command = {0};
    words_add(builder, &command, "%s", builder->toolkit->nvcc);
    words_add_all(builder, &command, &builder->choices.tool);
    return command;
}

// nvcc pastes its arguments into shell commands between double quotes, where these characters would come alive.
bool words_are_safe(const Words *command, Error *error) {
    for (int i = 0; i < command->count; i++)
        if (strpbrk(command->words[i], "\"$`\\\n"))
            return FAIL(error, ERROR_INPUT, "nvcc cannot take a path with \", $, ` or \\ in it: %s", command->words[i]);
    return true;
}

bool builder_run(Builder *builder, Words *command, const char *failure) {
    if (!words_are_safe(command, builder->error))
        return false;
    *ARENA_PUSH(builder->arena, command->words, command->count) = NULL;
    Text words = {0};
    bool ok = compiler_run(&builder->scratch, command->words, failure, builder->control, &words, builder->error);
    bool hides_assembler = !builder->choices.shows_assembler;
    Text rest = {0};
    assembler_split(text_string(&words), &builder->assembled, &rest);
    text_add(builder->log, text_string(hides_assembler ? &rest : &words));
    text_free(&rest);
    text_free(&words);
    return ok;
}

bool builder_uses(const Builder *builder, const char *header) {
    for (int i = 0; i < builder->headers.count; i++)
        if (text_is(file_name(builder->headers.words[i]), header))
            return true;
    return false;
}

// It lies beside this program. A sanitized build takes the plain one above it, which any program can load.
const char *runtime_library(Arena *arena) {
    const char *folder = file_parent(arena, path_self());
    while (strlen(folder) > 1 && !file_exists(arena_format(arena, "%s/libcudalab-runtime.so", folder)))
        folder = file_parent(arena, folder);
    return arena_format(arena, "%s/libcudalab-runtime.so", folder);
}

const char *runtime_source(Arena *arena, const char *name) {
    return arena_format(arena, "%s/assets/runtime/%s", path_home(), name);
}
