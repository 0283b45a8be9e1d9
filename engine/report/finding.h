// What is wrong with a kernel or a program. A fault that many threads commit is one finding with a count.
// A remark has the same form. It is a likely mistake, or a harmless one, and changes no verdict.
#pragma once
#include "base/arena.h"
#include "base/shape.h"

#include <jansson.h>

// clang-format off
#define FINDING_KINDS(X) \
    X("out-of-bounds") X("misaligned") X("uninitialized") X("race") X("barrier-divergence") X("warp-mask") X("hang") \
    X("bad-call") X("invalid-launch") X("invalid-api-call") X("assert") X("aliasing")
// clang-format on

// Where a finding's element or variable lies, so that a debug build can tell what the source calls it. The worker does
// that (worker/spelling.h), and clears this.
typedef struct {
    int64_t symbol;      // the key of a variable of the module, or of a function; 0 if there is nothing to tell
    int parameter;       // of that kernel, from 1: the one that points to the array
    int64_t offset;      // in bytes: from the array's start, or in the function's local memory
    uint64_t size, unit; // the array's bytes, and those of what the message calls its elements
    char holder[16], copied_from[16]; // the names of the registers that hold it, if any do
} SourcePlace;

#define UNNAMED_VARIABLE M_("a local variable")
int64_t source_place_key(const char *symbol);

typedef struct {
    const char *kind; // one of FINDING_KINDS, or REMARK
    MessageId id;     // where its kind has several messages
    char file[512], other_file[512];
    int line, other_line; // 0 when not known
    bool has_thread, has_index;
    Shape thread, block; // of one that commits it
    char buffer[128];    // empty if there is none
    int64_t index;
    SourcePlace place;
    uint64_t count;             // how often it happened
    bool cut_short;             // and it would have happened more often
    uint64_t rank;              // of two that are one finding, the lower is kept as the example
    char summary[192];          // a few words for a row of results; empty if the kind and the line say as much
    char message[MESSAGE_SIZE]; // what happened, why, and the usual cure; without the count
    // "sim" and its settings, if the simulator has found it beside a GPU. A list holds a reference to the second.
    const char *backend;
    json_t *params;
} Finding;

enum { MOST_KEPT_FINDINGS = 100 };

// A zeroed list is ready for use. It has no lock of its own.
typedef struct {
    Finding *items; // the findings, and then the remarks
    int count, remark_count;
} Findings;

static inline int findings_total(const Findings *findings) {
    return findings->count + findings->remark_count;
}
bool finding_is_remark(const Finding *finding);

// One of the same kind, lines and buffer takes it in.
void findings_add(Findings *findings, const Finding *finding);
void findings_append(Findings *findings, const Finding *finding); // as one of its own, and with no limit
Findings findings_copy(const Findings *findings);
void findings_free(Findings *findings);

// The first whose kind is among the space-separated `wanted`, or NULL.
const Finding *findings_of_kind(const Findings *findings, const char *wanted);

const char *words_for_elements(Arena *arena, uint64_t count); // "100 elements", as a message

Finding finding_of_error(const Error *error);

// FINDING of docs/reference/json.md.
json_t *finding_json(const Finding *finding);
json_t *findings_json(const Findings *findings);
json_t *remarks_json(const Findings *findings);
bool finding_read(const json_t *json, Finding *finding, Error *error);
bool findings_read(const json_t *result, Findings *findings, Error *error); // its "findings" and "remarks"

// An id in JSON.
const char *message_id_name(MessageId id);
MessageId message_id_named(const char *name);
