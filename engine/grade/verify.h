// Proves that lessons are sound: by running them, and by holding them to all that they claim.
#pragma once
#include "grade/grader.h"
#include "lesson/catalog.h"

typedef struct {
    Lab lab;
    Grader *grader; // NULL until an exercise needs it
    bool full;      // see edges_of
} Verifier;

typedef struct {
    Text problems; // a line for each
    int problem_count, run_count, claim_count;
    int times_left_out; // claims about the times of other GPUs
    int exit_code;
    char capped[256]; // see Edges
} Verified;

// Waits for the device. False if there is none to be had.
bool verifier_open(Verifier *verifier, const LabOptions *options, bool full, Error *error);
void verifier_close(Verifier *verifier);

// The caller frees the problems.
Verified verify_lesson(Verifier *verifier, const CatalogEntry *entry);

// These add to `verified`.
void verified_complain(Verified *verified, int exit_code, const char *path, int line, const char *words);

// order.c. That a sound lesson has its place on the path, after all that it needs, and that its links lead to lessons.
void verify_place(const Catalog *catalog, const CatalogEntry *entry, Verified *verified);
void verify_path(const Catalog *catalog, Verified *verified); // that it names only what is there

// orphans.c. The CUDA files beside the lessons, and in their own kernels folder, that no lesson names.
void verify_no_orphans(const Catalog *catalog, Verified *verified);
