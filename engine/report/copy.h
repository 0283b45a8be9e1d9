// The copies that a program has made.
#pragma once
#include "report/activity.h"
#include "report/record.h"

typedef enum { COPY_HOST_TO_HOST, COPY_HOST_TO_DEVICE, COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE } CopyKind;

typedef struct {
    CopyKind kind;
    bool pageable;
    uint64_t bytes;
    Activity activity;
} CopyRecord;

// A zeroed list is ready for use.
typedef struct {
    CopyRecord *items;
    size_t count;
} Copies;

const char *copy_kind_name(CopyKind kind);

void copies_add(Copies *copies, const CopyRecord *copy);
void copies_free(Copies *copies);
double copies_time(const Copies *copies);
double copies_bytes(const Copies *copies);

// COPY of docs/reference/json.md.
json_t *copy_json(const CopyRecord *copy);
json_t *copies_json(const Copies *copies);
bool copy_read(const json_t *json, CopyRecord *copy, Error *error);
bool copies_read(const json_t *json, Copies *copies, Error *error);
