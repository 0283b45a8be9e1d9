// Compiles lessons before they are opened, so that no first run waits for a compiler. A worker of its own fills the
// cache on disk, at low priority, and is gone when there is nothing left to do. Nothing here waits: poll
// ahead_descriptor and call ahead_advance, as for a lab. A zeroed Ahead does nothing.
//
// That worker shares only the cache with the lab, and no lock, so the lab never waits for a compiler of low priority.
#pragma once
#include "base/table.h"
#include "lab/lab.h"
#include "lesson/catalog.h"

typedef struct {
    const Catalog *catalog;
    Runner runner;
    Result job;
    int lesson;    // of the job, in the catalog
    uint64_t key;  // of the job
    bool *settled; // by lesson: nothing of it is left to compile. Setting one leaves that lesson out
    Table compiled;
    bool spare;   // nobody waits for it, so it neither makes a link nor keeps one from being given back
    bool by_path; // the learner follows the path, so the core comes first
    bool held, finished;
    int failures;
    Error failure; // the last
} Ahead;

void ahead_open(Ahead *ahead, const Catalog *catalog, const LabOptions *options);
void ahead_close(Ahead *ahead);

// Goes on from the lesson that is `open` (-1 for none), for the lab's device. While the lab runs, or anything else is
// `busy` whose times matter, the compiler is held still. So call this after whatever starts a run, before sleeping.
void ahead_advance(Ahead *ahead, const Lab *lab, int open, bool busy);

int ahead_descriptor(const Ahead *ahead); // -1 if there is none
