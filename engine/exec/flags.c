#include "exec/flags.h"

#include <ctype.h>
#include <stdlib.h>

typedef enum {
    NO_VALUE,
    ONE_VALUE,
    MANY_VALUES, // parted at commas
    MANY_OPTIONS // parted at commas and spaces
} Values;

typedef struct {
    const char *names; // the first is the one that is kept. A long name that only adds a dash to it goes without saying
    Values values;
    FlagUse use;
    const char *choices; // NULL if any value will do
} Rule;

static const Rule rules[] = {
    {"-O --optimize", ONE_VALUE, FLAG_COMPILES, "0 1 2 3"},
    {"-std", ONE_VALUE, FLAG_COMPILES, "c++03 c++11 c++14 c++17 c++20 c++23"},
    {"-x", ONE_VALUE, FLAG_COMPILES, "c c++ cu"},
    {"-G --device-debug", NO_VALUE, FLAG_COMPILES, NULL},
    {"-dopt", ONE_VALUE, FLAG_COMPILES, "on"},
    {"-maxrregcount", ONE_VALUE, FLAG_COMPILES, NULL},
    {"-use_fast_math", NO_VALUE, FLAG_COMPILES, NULL},
    {"-ftz", ONE_VALUE, FLAG_COMPILES, "true false"},
    {"-prec-div", ONE_VALUE, FLAG_COMPILES, "true false"},
    {"-prec-sqrt", ONE_VALUE, FLAG_COMPILES, "true false"},
    {"-fmad", ONE_VALUE, FLAG_COMPILES, "true false"},
    {"-default-stream", ONE_VALUE, FLAG_COMPILES, "legacy null per-thread"},
    {"-extra-device-vectorization", NO_VALUE, FLAG_COMPILES, NULL},
    {"-restrict", NO_VALUE, FLAG_COMPILES, NULL},
    {"-ftemplate-depth", ONE_VALUE, FLAG_COMPILES, NULL},
    {"-w --disable-warnings", NO_VALUE, FLAG_COMPILES, NULL},
    {"-Wreorder", NO_VALUE, FLAG_COMPILES, NULL},
    {"-Wdefault-stream-launch", NO_VALUE, FLAG_COMPILES, NULL},
    {"-Wmissing-launch-bounds", NO_VALUE, FLAG_COMPILES, NULL},
    {"-Wext-lambda-captures-this", NO_VALUE, FLAG_COMPILES, NULL},
    {"-Wno-deprecated-declarations", NO_VALUE, FLAG_COMPILES, NULL},
    {"-Werror", MANY_VALUES, FLAG_ADDS,
     "all-warnings cross-execution-space-call default-stream-launch deprecated-declarations ext-lambda-captures-this "
     "missing-launch-bounds reorder"},
    {"-diag-suppress", MANY_VALUES, FLAG_ADDS, NULL},
    {"-diag-error", MANY_VALUES, FLAG_ADDS, NULL},
    {"-diag-warn", MANY_VALUES, FLAG_ADDS, NULL},
    {"-Xcudafe", MANY_OPTIONS, FLAG_ADDS, NULL},
    {"-U --undefine-macro", MANY_VALUES, FLAG_ADDS, NULL},
    {"-Xcompiler --compiler-options", MANY_OPTIONS, FLAG_HOST, NULL},
    {"-Xptxas --ptxas-options", MANY_OPTIONS, FLAG_ASSEMBLER, NULL},
    {"-res-usage --resource-usage", NO_VALUE, FLAG_ASSEMBLER, NULL},
    {"-Xlinker --linker-options", MANY_OPTIONS, FLAG_LINKER, NULL},
    {"-ccbin --compiler-bindir", ONE_VALUE, FLAG_TOOL, NULL},
    {"-allow-unsupported-compiler", NO_VALUE, FLAG_TOOL, NULL},
    {"-l --library", MANY_VALUES, FLAG_LIBRARY, NULL},
    {"-L --library-path", MANY_VALUES, FLAG_LIBRARY_PATH, NULL},
    {"-include --pre-include", MANY_VALUES, FLAG_HEADER, NULL},
    {"-isystem --system-include --include-path", MANY_VALUES, FLAG_HEADER_PATH, NULL},
    {"--define-macro", ONE_VALUE, FLAG_DEFINE, NULL},
    {"-rdc --relocatable-device-code", ONE_VALUE, FLAG_RELOCATABLE, "true false"},
    {"-dc --device-c", NO_VALUE, FLAG_RELOCATABLE, NULL},
    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code", ONE_VALUE, FLAG_ARCHITECTURE, NULL},
    {"-m --machine", ONE_VALUE, FLAG_NO_EFFECT, "64"},
    {"-o --output-file -odir --output-directory -MF --dependency-output -MT -keep-dir --keep-dir -t --threads -cudart "
     "--cudart",
     ONE_VALUE, FLAG_NO_EFFECT, NULL},
    {"-g --debug -lineinfo --generate-line-info --m64 -c --compile -link --link -run --run -MD -MMD -MP -keep --keep "
     "-save-temps --save-temps -src-in-ptx --source-in-ptx -extended-lambda --extended-lambda -expt-extended-lambda "
     "--expt-extended-lambda -expt-relaxed-constexpr --expt-relaxed-constexpr -Wno-deprecated-gpu-targets "
     "--Wno-deprecated-gpu-targets -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -dlto -lto "
     "--dlink-time-opt",
     NO_VALUE, FLAG_NO_EFFECT, NULL},
    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -cuda --cuda -E --preprocess -M -MM -lib --lib -shared --shared "
     "-dlink "
     "--device-link -dryrun --dryrun",
     NO_VALUE, FLAG_NO_EXECUTABLE, NULL},
};

static const Rule *rule_named(const char *name) {
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (text_word_index(rule->names, name) >= 0 ||
            (text_starts(name, "--") && (strlen(name) > 3 || text_is(name, "--x")) &&
             text_word_index(rule->names, name + 1) == 0))
            return rule;
    return NULL;
}

bool flag_is_plain(const char *value) {
    for (; *value; value++)
        if (isascii(*value) && !isalnum(*value) && !strchr("_-+=./:", *value))
            return false;
    return true;
}

static bool check_value(const Rule *rule, const char *name, const char *value, Error *error) {
    static const char no_executable[] = "-c -S -E -M -MM -o -s -r -shared -static -flto --strip-all";
    FlagUse use = rule->use;
    if (!value[0])
        return FAIL(error, ERROR_INPUT, "%s needs a value", name);
    if (rule->choices && text_word_index(rule->choices, value) < 0)
        return FAIL(error, ERROR_INPUT, "%s takes one of %s, not \"%.80s\"", name, rule->choices, value);
    if (use == FLAG_ARCHITECTURE)
        return flag_architecture(value) || text_word_index("native all all-major", value) >= 0 ||
               FAIL(error, ERROR_INPUT, "%s takes an architecture such as sm_86, not \"%.80s\"", name, value);
    // nvcc gives these paths quotes, and builder_run checks them.
    if (use == FLAG_NO_EFFECT || use == FLAG_DEFINE || use == FLAG_HEADER_PATH || use == FLAG_HEADER ||
        use == FLAG_LIBRARY_PATH)
        return true;
    if (!flag_is_plain(value))
        return FAIL(error, ERROR_INPUT,
                    "nvcc would hand \"%.80s\" to a shell, so %s takes only letters, digits and _-+=./:", value, name);
    if (use != FLAG_HOST && use != FLAG_LINKER)
        return true;
    if (text_word_index(no_executable, value) >= 0)
        return FAIL(error, ERROR_INPUT, "cudalab needs a dynamic executable with its lines: leave out %s %s", name,
                    value);
    // The cache must know where the headers and libraries are, and the simulator which libraries there are.
    return value[0] != '-' || !value[1] || !strchr("ILl", value[1]) ||
           FAIL(error, ERROR_INPUT, "write %.80s without %s before it", value, name);
}

static bool take_value(Arena *arena, const Rule *rule, const char *name, const char *value, ProgramSources *sources,
                       Error *error) {
    if (value && !check_value(rule, name, value, error))
        return false;
    const char *kept = arena_copy(arena, rule->names, strcspn(rule->names, " "));
    if (rule->use == FLAG_HEADER_PATH)
        *ARENA_PUSH(arena, sources->includes, sources->include_count) = value;
    else if (rule->use == FLAG_DEFINE)
        *ARENA_PUSH(arena, sources->defines, sources->define_count) = value;
    else if (rule->use != FLAG_NO_EFFECT)
        *ARENA_PUSH(arena, sources->flags, sources->flag_count) =
            value ? arena_format(arena, "%s=%s", kept, value) : kept;
    return true;
}

static bool take_values(Arena *arena, const Rule *rule, const char *name, const char *values, ProgramSources *sources,
                        Error *error) {
    if (!values || rule->values == ONE_VALUE)
        return take_value(arena, rule, name, values, sources, error);
    char *rest = NULL;
    const char *separators = rule->values == MANY_OPTIONS ? ", \t" : ",",
               *value = strtok_r(arena_string(arena, values), separators, &rest);
    for (value = value ? value : ""; value; value = strtok_r(NULL, separators, &rest))
        if (!take_value(arena, rule, name, value, sources, error))
            return false;
    return true;
}

// nvcc itself would want -Xcompiler before these. Its own -Werror has a value, and gcc's has none.
static bool is_for_host(const char *word, const char *next) {
    if (text_is(word, "-Werror"))
        return !next || text_word_index(rule_named(word)->choices, next) < 0;
    return (text_starts(word, "-W") && strlen(word) > 3) || text_starts(word, "-march=") ||
           text_starts(word, "-mtune=") ||
           text_word_index("-fopenmp -fPIC -fpic -ffast-math -funroll-loops -pedantic -pthread", word) >= 0;
}

bool flags_take(Arena *arena, char *const *words, int count, ProgramSources *sources, int *taken, Error *error) {
    const char *word = words[0], *next = count > 1 ? words[1] : NULL;
    char *value = arena_string(arena, word);
    const char *name = strsep(&value, "=");
    const Rule *rule = rule_named(name);
    *taken = 1;
    if (text_starts(word, "-Wl,"))
        return take_values(arena, rule_named("-Xlinker"), "-Wl", word + strlen("-Wl,"), sources, error);
    if ((!rule || text_is(word, "-Werror")) && is_for_host(word, next))
        return take_values(arena, rule_named("-Xcompiler"), "-Xcompiler", word, sources, error);
    // As in -O3 and -lm.
    if (!rule && word[1] && (strchr("lLU", word[1]) || (strchr("Omt", word[1]) && isdigit((unsigned char)word[2])))) {
        rule = rule_named(name = arena_copy(arena, word, 2));
        value = arena_string(arena, word + 2);
    }
    if (!rule) {
        *taken = 0;
        return true;
    }
    if (rule->use == FLAG_NO_EXECUTABLE)
        return FAIL(error, ERROR_INPUT, "with %s nvcc makes no program to run: leave it out", name);
    if (rule->values == NO_VALUE && value)
        return FAIL(error, ERROR_INPUT, "%s takes no value", name);
    if (rule->values != NO_VALUE && !value) {
        value = arena_string(arena, next ? next : "");
        *taken = 2;
    }
    return take_values(arena, rule, name, value, sources, error);
}

bool flag_read(const char *word, Flag *flag, Error *error) {
    size_t length = strcspn(word, "=");
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (strcspn(rule->names, " ") != length || strncmp(rule->names, word, length) != 0 ||
            (rule->values != NO_VALUE) != (word[length] == '='))
            continue;
        *flag = (Flag){.use = rule->use, .value = word[length] ? word + length + 1 : NULL};
        snprintf(flag->name, sizeof flag->name, "%.*s", (int)length, word);
        return !flag->value || check_value(rule, flag->name, flag->value, error);
    }
    return FAIL(error, ERROR_INPUT, "unknown option for nvcc: %.80s", word);
}

int flag_architecture(const char *value) {
    const char *name = strstr(value, "sm_");
    name = name ? name : strstr(value, "compute_");
    long number = name ? strtol(strchr(name, '_') + 1, NULL, 10) : 0;
    return number >= 10 && number < 1000 ? (int)number : 0;
}
