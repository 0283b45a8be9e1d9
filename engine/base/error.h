// Why a call failed. A function that can fail returns false and fills its caller's Error.
#pragma once
#include "base/message.h"

// The first three are the exit codes of the command line.
typedef enum {
    ERROR_RUN = 1,         // the kernel or its launch is at fault
    ERROR_INPUT = 2,       // bad usage or a bad file
    ERROR_UNAVAILABLE = 3, // this machine cannot do it
    ERROR_STOPPED,         // the caller asked for the work to end
} ErrorKind;

typedef struct {
    ErrorKind kind;
    MessageId id;        // where logic needs to know which error it is
    const char *finding; // "out-of-bounds" and the like when a kernel or a launch caused it, else NULL
    char file[512];      // empty when no file is to blame
    int line;            // 0 when not known
    char message[MESSAGE_SIZE];
} Error;

// The format is a message, with no need for M_.
void error_fill(Error *error, ErrorKind kind, const char *finding, const char *file, int line, const char *format, ...)
    PRINTF_LIKE(6, 7);

// Each is an expression that is false, so that a failure reads `return FAIL(...)`.
#define FAIL(error, kind, ...) (error_fill(error, kind, NULL, NULL, 0, __VA_ARGS__), false)
#define FAIL_AT(error, kind, file, line, ...) (error_fill(error, kind, NULL, file, line, __VA_ARGS__), false)
#define FAIL_AS(error, message_id, kind, ...)                                                                          \
    (error_fill(error, kind, NULL, NULL, 0, __VA_ARGS__), (error)->id = (message_id), false)
#define FAIL_FINDING(error, message_id, ...)                                                                           \
    (error_fill(error, ERROR_RUN, finding_kind(message_id), NULL, 0, __VA_ARGS__), (error)->id = (message_id), false)

void error_place(Error *error, const char *file, int line);

typedef struct {
    char text[MESSAGE_SIZE + 576];
} ErrorLine;

// "file:line: message", with the parts that are known.
ErrorLine error_line(const Error *error);
