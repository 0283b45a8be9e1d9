// Names an allocation as the user does. The debug information knows the variable that takes it, if that is on the stack
// or static. It knows nothing of the heap, or of where a function's result goes, so there the source line is read.
#include "base/file.h"
#include "base/json.h"
#include "exec/variables.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_NAME = 40, LINES_TO_RETURN = 12, MOST_ON_A_LINE = 16 };

static bool in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

// Up to the end of the line, or of the statement that it begins, and without a comment.
static const char *statement_at(Sites *sites, SourceLine place) {
    const char *source = sites_source(sites, place);
    size_t line = strcspn(source, "\n"), statement = strcspn(source, ";{");
    char *text = arena_copy(&sites->arena, source, line > statement ? line : statement), *comment = strstr(text, "//");
    if (comment)
        *comment = '\0';
    return text;
}

// "a", "a.b", "a->b" or "a[i]"; NULL if there is no such thing.
static const char *variable_at(Sites *sites, const char *at) {
    at += strspn(at, " (");
    size_t length = 0;
    for (int depth = 0; at[length]; length++) {
        depth += (at[length] == '[') - (at[length] == ']');
        if (text_starts(at + length, "->"))
            length++;
        else if (!depth && !in_word(at[length]) && !strchr(".]", at[length]))
            break;
    }
    return length && length <= LONGEST_NAME ? arena_copy(&sites->arena, at, length) : NULL;
}

// What the first argument takes the address of, through any cast.
static const char *addressed_in(Sites *sites, const char *arguments) {
    const char *ampersand = arguments + strcspn(arguments, "&,;");
    return *ampersand == '&' ? variable_at(sites, ampersand + 1) : NULL;
}

// "name" in "float *name = …" and in "vector<float> name(…)".
static const char *defined_in(Sites *sites, const char *statement) {
    const char *end = statement + strcspn(statement, "=({;"), *start = NULL;
    bool assigned = *end == '=';
    while (end > statement && end[-1] == ' ')
        end--;
    for (start = end; start > statement && (in_word(start[-1]) || start[-1] == '.');)
        start--;
    const char *type = start;
    while (type > statement && type[-1] == ' ')
        type--;
    bool declared = type > statement && type[-1] == '>';
    return start < end && (assigned || declared) ? variable_at(sites, start) : NULL;
}

static bool is_returned(Sites *sites, SourceLine place, const char *name) {
    const char *source = sites_source(sites, place), *end = source;
    for (int i = 0; i < LINES_TO_RETURN && *end && !text_starts(end, "\n}"); i++)
        end += 1 + strcspn(end + 1, "\n");
    const char *wanted = arena_format(&sites->arena, "return %s;", name);
    return memmem(source, (size_t)(end - source), wanted, strlen(wanted)) != NULL;
}

static int find_allocations(const char *statement, const char **arguments) {
    int count = 0;
    for (const char *at = statement; count < MOST_ON_A_LINE && (at = strstr(at, "cuda")); at++)
        if ((text_starts(at, "cudaMalloc") || text_starts(at, "cudaHostAlloc") ||
             text_starts(at, "cudaHostRegister")) &&
            at[strcspn(at, "(,);")] == '(')
            arguments[count++] = strchr(at, '(') + 1;
    return count;
}

static bool same_places(const Caller *a, const Caller *b) {
    bool same = a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = a->places[i].line == b->places[i].line && text_is(a->places[i].file, b->places[i].file);
    return same;
}

// The line table has no columns, but calls on one line are first reached from left to right.
static int earlier_on_its_line(Sites *sites, const Caller *caller, const HostSite *site) {
    int count = 0;
    for (int i = 0; i + 1 < site->first; i++) {
        Caller other = sites->items[i].first == i + 1 ? sites_caller(sites, sites->items[i].stack) : (Caller){0};
        count += same_places(caller, &other);
    }
    return count;
}

// An expression, and which of the caller's places it stands in.
typedef struct {
    const char *text;
    int place;
} Written;

// A helper's own name for the memory says little, so the line that called the helper is asked.
static Written read_outer_name(Sites *sites, const Caller *caller, const HostSite *site, bool is_result) {
    const char *outer = statement_at(sites, caller->places[1]);
    if (strchr(outer, '(') != strrchr(outer, '(') && earlier_on_its_line(sites, caller, site))
        return (Written){0};
    return (Written){is_result ? defined_in(sites, outer) : addressed_in(sites, outer), 1};
}

static Written read_name(Sites *sites, const Caller *caller, const HostSite *site) {
    const char *statement = statement_at(sites, caller->places[0]), *arguments[MOST_ON_A_LINE];
    int count = find_allocations(statement, arguments);
    if (!count)
        return (Written){caller->through_library ? defined_in(sites, statement) : addressed_in(sites, statement), 0};
    if (count > 1 && (strstr(statement, "else") || strchr(statement, '?')))
        return (Written){0};
    const char *own = arguments[count > 1 ? earlier_on_its_line(sites, caller, site) % count : 0],
               *name = addressed_in(sites, own);
    if (!name && strstr(statement, "cudaHostRegister"))
        return (Written){variable_at(sites, own), 0};
    if (caller->count < 2 || (name && !is_returned(sites, caller->places[0], name)))
        return (Written){name, 0};
    return read_outer_name(sites, caller, site, name != NULL);
}

// A library's own variable does not count.
static PointerVariable find_pointer(Sites *sites, const Caller *caller, const HostSite *site) {
    if (!site->pointer_offset || caller->through_library)
        return (PointerVariable){0};
    if (!site->pointer_call)
        return variable_at_address(&sites->arena, sites->debug_info, site->pointer_offset);
    HostFrames frames = debug_info_frames(sites->debug_info, site->pointer_call);
    PointerVariable found = {0};
    for (int i = 0; !found.name && i < frames.count; i++) {
        found = variable_in_frame(&sites->arena, &frames.items[i], site->pointer_offset);
        for (int k = 0; found.name && k < caller->count; k++)
            if (caller->frames[k] == &frames.items[i])
                return found;
    }
    return (PointerVariable){0};
}

// "rows[i]" stands for all that a loop allocates, so that one mistake with them is one finding.
static bool is_same_array(const char *element, const char *written) {
    return written && strchr(element, '[') && strncmp(element, written, strcspn(element, "[") + 1) == 0;
}

static void describe(Sites *sites, const Caller *caller, HostSite *site) {
    PointerVariable pointer = find_pointer(sites, caller, site);
    bool is_result = pointer.name && caller->count > 1 && is_returned(sites, caller->places[0], pointer.name);
    Written written = is_result ? read_outer_name(sites, caller, site, true) : read_name(sites, caller, site);
    if (pointer.name && !is_result && !is_same_array(pointer.name, written.text))
        written.text = NULL;
    site->name = written.text || is_result ? written.text : pointer.name;
    if (written.text)
        site->element = variable_elements(&sites->arena, caller->frames[written.place], written.text);
    if (!site->element.name)
        site->element = pointer.element;
}

static const HostSite *described(Sites *sites, int number) {
    HostSite *site = &sites->items[number - 1];
    if (site->name)
        return site;
    Caller caller = sites_caller(sites, site->stack);
    if (caller.variable)
        site->name = caller.variable[0] ? caller.variable : NULL;
    else if (caller.count)
        describe(sites, &caller, site);
    if (!site->name)
        site->name = caller.count ? arena_format(&sites->arena, "buffer_of_line_%d", caller.places[0].line)
                                  : arena_format(&sites->arena, "buffer_%d", number);
    return site;
}

SiteType sites_element_type(Sites *sites, int site) {
    return site >= 1 && site <= sites->count ? described(sites, site)->element : (SiteType){0};
}

static void add_line(Sites *sites, Text *text, const json_t *stack) {
    Caller caller = stack ? sites_caller(sites, stack) : (Caller){0};
    if (caller.count)
        text_format(text, M_("line %d of %s"), caller.places[0].line, file_name(caller.places[0].file));
    else
        text_add(text, M_("an earlier line"));
}

// The compiler puts a destructor's call on the line that ends the object's life. That is a call, and no closing brace,
// for the copy that an argument is.
static void add_cure(Sites *sites, Text *text, const json_t *stack, const char *usual) {
    Caller caller = stack ? sites_caller(sites, stack) : (Caller){0};
    int last = -1;
    for (int i = 0; i + 1 < caller.count; i++)
        if (caller.frames[i]->function[0] == '~' && (last < 0 || last == i - 1))
            last = i;
    const char *line = last < 0 ? "" : sites_source(sites, caller.places[last + 1]);
    line = arena_copy(&sites->arena, line, strcspn(line, "\n"));
    if (last < 0 || strstr(line, "delete")) {
        text_add(text, usual);
        return;
    }
    const char *destructor = caller.frames[last]->function;
    if (strstr(line, "<<<"))
        text_format(text,
                    M_("The launch on line %d takes an object by value, and the destructor %s of that copy frees the "
                       "memory that the original still points to. Pass the kernel the pointer itself, or a struct "
                       "that has no destructor"),
                    caller.places[last + 1].line, destructor);
    else
        text_format(text,
                    M_("The destructor %s did that, for an object whose life ended on line %d. A copy of an object, "
                       "such as an argument that is passed by value, has the same pointer and frees it too. Pass it "
                       "by reference, and keep its owner alive until the last use"),
                    destructor, caller.places[last + 1].line);
}

json_t *sites_fill_in(Sites *sites, const char *words) {
    Text text = {0};
    while (*words) {
        bool is_name = text_starts(words, SITE_NAME);
        const char *cure = text_starts(words, SITE_USE_CURE) ? M_("Free memory only after its last use")
                           : text_starts(words, SITE_FREE_CURE)
                               ? M_("Free it only once, and set the pointer to NULL then")
                               : NULL;
        if (!is_name && !cure && !text_starts(words, SITE_LINE)) {
            text_append(&text, words++, 1);
            continue;
        }
        char *end = NULL;
        size_t site = strtoul(strchr(words, '#') + 1, &end, 10);
        const json_t *stack = site >= 1 && site <= (size_t)sites->count ? sites->items[site - 1].stack : NULL;
        if (is_name)
            text_add(&text, stack ? described(sites, (int)site)->name : "a_buffer");
        else if (cure)
            add_cure(sites, &text, stack, cure);
        else
            add_line(sites, &text, stack);
        words = end;
    }
    json_t *filled = json_of_text(text_string(&text));
    text_free(&text);
    return filled;
}
