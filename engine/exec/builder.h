// What the files that build a program share.
#pragma once
#include "base/hash.h"
#include "exec/program.h"
#include "sandbox/scratch.h"
#include "toolkit/toolkit.h"

// The lines, variables and types of the host's code. To follow variables through registers would slow the build, and
// a pointer whose address is taken lies in memory. Every call has a return address of its own: none is a jump, or
// shared by two lines. No temporary lies where a variable is said to be.
#define HOST_DEBUG_OPTIONS                                                                                             \
    "-Xcompiler=-gdwarf-4,-g2,-fno-var-tracking,-fstack-reuse=named_vars,"                                             \
    "-fno-optimize-sibling-calls,-fno-crossjumping,-fno-tree-tail-merge,-fno-ipa-icf"

typedef struct {
    const char **words; // ends with NULL once it is run
    int count;
} Words;

// From ProgramSources.flags.
typedef struct {
    Words tool, compile, link; // for every run of nvcc, for those that compile the user's files, and for the last
    Words folders, libraries;
    bool relocatable, all_cuda, shows_assembler;
    bool names_own_target;  // such as sm_90a
    int other_architecture; // one that was asked for, if the device's was not
} Choices;

typedef struct {
    const ProgramSources *sources;
    const Toolkit *toolkit;
    Control *control;
    Arena *arena;
    Text *log;
    Error *error;
    Choices choices;
    Scratch scratch;        // for what is made on the way
    bool is_debug;          // the objects are texts of PTX, and what is made of them is one file with a NUL after each
    bool relocatable;       // device code is linked across files
    bool watches_host;      // its loads and stores call the runtime
    Words objects, headers; // the headers include the sources
    Text assembled;         // what the assembler has reported of each kernel
} Builder;

// tools.c
void words_add(Builder *builder, Words *words, const char *format, ...) PRINTF_LIKE(3, 4);
void words_add_all(Builder *builder, Words *words, const Words *more);
Words builder_nvcc(Builder *builder); // the start of a command
Hash hash_words(Hash hash, const char **words, int count);
bool words_are_safe(const Words *command, Error *error);
bool builder_run(Builder *builder, Words *command, const char *failure);
bool builder_uses(const Builder *builder, const char *header);
const char *runtime_source(Arena *arena, const char *name); // in assets/runtime

// choices.c
bool choices_read(Builder *builder);
Words choices_library_files(const Builder *builder); // all that the linker may take from the folders of -L
Hash choices_hash(const Builder *builder, Hash hash);
void choices_add_default(Builder *builder, Words *command, const char *option); // unless the user has chosen otherwise
bool choices_add_libraries(Builder *builder, Words *command);

// headers.c
bool headers_read(Builder *builder, const char *dependency_file);
bool header_is_installed(const Builder *builder, const char *path); // with the system or the toolkit

// Adds, a line for each, the headers that were read, and the places where a new file would be read in their stead.
// False if those places cannot all be told.
bool headers_list(Builder *builder, Text *list);

// watching.c. The sources tell whether it is likely to be needed, and a compilation whether that guess was wrong.
bool watching_is_likely(const Builder *builder);
bool watching_is_wrong(Builder *builder, bool compiled);
void watching_add_options(Builder *builder, Words *command);
void watching_add_link_options(Builder *builder, Words *command);

// compile.c and link.c
void builder_add_architecture(Builder *builder, Words *command);
bool builder_has_device_code(const Builder *builder, int file);
bool builder_compile(Builder *builder);
bool builder_join_texts(Builder *builder, const char *path);
bool builder_link(Builder *builder, const char *executable);
bool builder_link_recorder(Builder *builder, const char *library); // for a Numba program on a GPU

// script.c. The starter never gets to its end, where the cache adds a checksum.
bool script_write_starter(Builder *builder, const char *library, Text *starter);
