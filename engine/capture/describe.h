// What can be told of a capture from its PTX and its kernel's signature.
#pragma once
#include "capture/capture.h"

// Gives a buffer the element type with this C++ name, unless it has one. A struct's name gives none.
void captured_buffer_type(CapturedBuffer *buffer, const char *name);
void captured_buffer_fields(CapturedBuffer *buffer, const char *fields); // of a struct, as CapturedBuffer has them

// Fills in the kernel's place, and the buffers' types and constness. It names variables, and leaves out those that
// only the loader can fill in.
void capture_describe(const char *folder, Capture *capture);

// The texts that are linked together.
bool capture_load_ptx(Arena *arena, const char *folder, const Capture *capture, const char ***texts, int *count,
                      Error *error);

// Of its name without template arguments, which a macro may change.
Hash capture_kernel_key(const char *name);
