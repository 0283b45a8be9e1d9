// What a pointer is, in words, for a call that cannot take it.
#pragma once
#include "context/status.h"
#include "report/finding.h"
#include "sim/memory.h"

enum { FREED_KEPT = 256 };

typedef struct {
    SimRegion region;
    int site;
} Freed;

typedef struct {
    pthread_mutex_t lock;
    Freed last[FREED_KEPT]; // in a ring
    uint64_t count;
} FreedRegions;

typedef struct {
    char text[320];
    bool freed;
    int freed_at; // a site
} PointerWords;

Label site_mark(const char *mark, int site); // one of report/site_names.h, with its number
Label site_line(int site); // a value for a message, which `cudalab exec` turns into the line of that call
Finding finding_at_site(MessageId id, int site, const char *buffer); // with no message yet
// A line inside Thrust or CUB tells the user nothing, so the program's call takes its place. A site may be 0.
void finding_leave_library(Finding *finding, int site, int other_site);
PointerWords pointer_words(Context *context, const void *pointer);
bool pointer_is_devices(Context *context, const void *pointer); // whether or not it is allocated
void pointer_note_freed(Context *context, const SimRegion *region, int site);
void pointer_explain_freed(Context *context, Finding *finding); // adds the cure to a kernel's use of freed memory
