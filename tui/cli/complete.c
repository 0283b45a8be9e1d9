// cudalab --complete WORD...: what the scripts in packaging/completions ask. It prints a line for each candidate, with
// a tab before its description, or else ":files" or ":folders" where the shell should offer those.
#include "subject/settings.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"

typedef struct {
    Arena arena;
    const Command *command; // NULL until a word has decided it
    const char *lesson, *folder;
    const char *typed; // the start of the word to complete
    const char *lead;  // what comes before a candidate in that word, such as "--backend="
    bool offered;
    Catalog catalog;
} Typing;

static void offer(Typing *line, const char *word, const char *about) {
    const char *whole = arena_format(&line->arena, "%s%s", line->lead, word);
    if (!text_starts(whole, line->typed) || strpbrk(whole, "\t\n"))
        return;
    line->offered = true;
    say(stdout, "%s\t%.*s\n", whole, (int)strcspn(about ? about : "", "\n"), about ? about : "");
}

static void offer_words(Typing *line, const char *words) {
    for (char *rest = arena_string(&line->arena, words); rest && rest[0];)
        offer(line, strsep(&rest, " "), NULL);
}

static const Lesson *lesson_of(Typing *line) {
    int index = 0;
    bool found = line->lesson && catalog_load(line->folder, &line->catalog, &(Error){0}) &&
                 catalog_find(&line->catalog, line->lesson, &index, &(Error){0});
    return found ? line->catalog.entries[index].lesson : NULL;
}

static void offer_lessons(Typing *line) {
    if (!catalog_load(line->folder, &line->catalog, &(Error){0}))
        return;
    for (int i = 0; i < line->catalog.count; i++)
        if (line->catalog.entries[i].lesson)
            offer(line, line->catalog.entries[i].id, line->catalog.entries[i].lesson->subject.title);
}

static void offer_settings(Typing *line) {
    const Lesson *lesson = lesson_of(line);
    const char *lead = line->lead;
    offer(line, "block=", M_("the threads of a block"));
    offer(line, "grid=", M_("the blocks of the grid, or auto"));
    if (!lesson || !subject_parameter(&lesson->subject, SEED_NAME))
        offer(line, SEED_NAME "=", M_("of the random inputs"));
    for (int i = 0; lesson && i < lesson->subject.parameter_count; i++) {
        const Parameter *parameter = &lesson->subject.parameters[i];
        line->lead = arena_format(&line->arena, "%s%s=", lead, parameter->name);
        if (parameter->choices && text_starts(line->typed, line->lead))
            offer_words(line, parameter->choices);
        else
            offer(line, "", parameter->about);
    }
}

static void offer_values(Typing *line, const Option *option) {
    static const char *const choices[][2] = {
        {"--backend", BACKEND_NAMES}, {"--theme", THEME_NAMES}, {"--picture", PICTURE_NAMES}};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (text_is(option->name, choices[i][0]))
            offer_words(line, choices[i][1]);
    if (text_is(option->value, "FILE") || text_is(option->value, "DIR")) {
        puts(text_is(option->value, "DIR") ? ":folders" : ":files");
    } else if (text_starts(option->value, "NAME=")) {
        offer_settings(line);
    } else if (text_is(option->name, "--variant")) {
        const Lesson *lesson = lesson_of(line);
        for (int i = 0; lesson && i < lesson->subject.variant_count; i++)
            offer(line, lesson->subject.variants[i].name, lesson->subject.variants[i].about);
        if (lesson && lesson->exercise)
            offer(line, OWN_VARIANT, lesson->exercise->variant.about);
    } else if (text_is(option->name, "--profile")) {
        Text profiles = {0};
        profile_names(&profiles);
        offer_words(line, text_string(&profiles));
        text_free(&profiles);
    }
}

// A command's usage says what its arguments are.
static void offer_arguments(Typing *line) {
    for (int i = 1; !line->command && i < COMMAND_COUNT; i++)
        offer(line, commands[i].name, commands[i].help);
    const Command *command = line->command ? line->command : commands;
    if (strstr(command->usage, "LESSON") || strstr(command->usage, "TARGET")) {
        if ((!line->lesson || command->most > 1) && (line->command || line->typed[0]))
            offer_lessons(line);
        if (strstr(command->usage, "TARGET") && line->typed[0] && !line->offered)
            puts(":files");
    } else if (strstr(command->usage, "FILE") || strstr(command->usage, "DIR")) {
        puts(strstr(command->usage, "DIR") ? ":folders" : ":files");
    }
}

static void take_word(Typing *line, const char *word) {
    if (!line->command && (line->command = command_named(word)))
        return;
    line->command = line->command ? line->command : commands;
    line->lesson = word;
}

// Yields the option that the last word is the value of, if any.
static const Option *read_line(Typing *line, int count, char **words) {
    for (int i = 0; i < count; i++) {
        char *value = arena_string(&line->arena, words[i]);
        const Option *option = option_named(strsep(&value, "="));
        if (option && option->value && i + (value ? 1 : 2) == count) {
            line->lead = value ? arena_format(&line->arena, "%s=", option->name) : "";
            return option;
        }
        if (option && option->value && !value && i + 1 < count)
            value = words[++i];
        if (option && text_is(option->name, "--lessons"))
            line->folder = value;
        else if (!option && words[i][0] != '-' && i + 1 < count)
            take_word(line, words[i]);
    }
    return NULL;
}

int options_complete(int count, char **words) {
    Typing line = {.typed = words[count - 1], .lead = ""};
    bool passed_on = false;
    for (int i = 0; i + 1 < count; i++)
        passed_on |= text_is(words[i], "--");
    const Option *valued = read_line(&line, count, words);
    if (passed_on) {
        puts(":files");
    } else if (valued) {
        offer_values(&line, valued);
    } else if (line.typed[0] == '-') {
        for (const Option *option = known_options; option < known_options + known_option_count; option++)
            if (!line.command || option_goes_with(option, line.command))
                offer(&line, option->name, option->help);
    } else {
        offer_arguments(&line);
    }
    catalog_free(&line.catalog);
    arena_free(&line.arena);
    return 0;
}
