#include "base/error.h"

#include "base/respell.h"

#include <stdarg.h>
#include <stdio.h>

void error_fill(Error *error, ErrorKind kind, const char *finding, const char *file, int line, const char *format,
                ...) {
    // Built aside, because the arguments may be parts of the error that is being replaced.
    Error filled = {.kind = kind, .finding = finding};
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    message_pack(&message, true, format, arguments);
    va_end(arguments);
    message_store(filled.message, sizeof filled.message, text_string(&message));
    text_free(&message);
    error_place(&filled, file, line);
    *error = filled;
}

const char *finding_kind(MessageId id) {
#define X(id, name, kind) kind,
    static const char *const kinds[] = {NULL, MESSAGE_IDS(X)};
#undef X
    return kinds[id];
}

void error_place(Error *error, const char *file, int line) {
    snprintf(error->file, sizeof error->file, "%s", file ? file : "");
    error->line = line;
    message_respell_for(error->message, sizeof error->message, error->file);
}

ErrorLine error_line(const Error *error) {
    ErrorLine out;
    if (error->file[0] && error->line)
        snprintf(out.text, sizeof out.text, "%s:%d: %s", error->file, error->line, error->message);
    else if (error->file[0])
        snprintf(out.text, sizeof out.text, "%s: %s", error->file, error->message);
    else
        snprintf(out.text, sizeof out.text, "%s", error->message);
    return out;
}
