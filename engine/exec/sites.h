// Places in a program's host code: from the addresses that its runtime sends to files, lines and variables' names.
#pragma once
#include "base/arena.h"
#include "base/text.h"
#include "report/site_names.h"

#include <jansson.h>

typedef struct {
    const char *name; // as in C++: "float", "unsigned char", "float4" or a struct's. NULL if it is not known
    size_t size;
    const char *fields; // of a struct, a letter for each 4 bytes: f in a float, d in a double, else i. May be NULL
} SiteType;

typedef struct {
    json_t *stack;
    int first;             // the number of the first site with this stack
    uint64_t pointer_call; // where the variable that took the allocation lies: a StackPlace of assets/runtime/stack.h
    int64_t pointer_offset;
    const char *name; // NULL until names.c has found it and the next
    SiteType element;
} HostSite;

// Set `executable` in a zeroed one.
typedef struct {
    const char *executable;
    Arena arena;
    HostSite *items;
    int count;
    struct DebugInfo *debug_info; // opened by sites_caller
    json_t *sources;              // by path
} Sites;

enum { MOST_PLACES = 8 };

typedef struct {
    const char *file;
    int line;
} SourceLine;

// The part of a call stack that the user wrote.
typedef struct {
    SourceLine places[MOST_PLACES];              // the innermost first
    const struct HostFrame *frames[MOST_PLACES]; // of the places, unless they are a script's
    int count;
    bool through_library; // Thrust or CUB made the call
    const char *variable; // as a script has named it; NULL for any other program
    const char *call;     // the function of assets/runtime that was called, or NULL
} Caller;

// sites.c
void sites_add(Sites *sites, json_t *stack);
void sites_add_pointer(Sites *sites, const json_t *place); // [call, offset], for the site that was added last
Caller sites_caller(Sites *sites, const json_t *stack);
const char *sites_source(Sites *sites, SourceLine place); // from that line to the file's end; "" if it cannot be read
void sites_free(Sites *sites);

// names.c
json_t *sites_fill_in(Sites *sites, const char *words);

// What the allocation's pointer points to, with typedefs resolved. The name lasts as long as `sites`.
SiteType sites_element_type(Sites *sites, int site);
