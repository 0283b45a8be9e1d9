// printf on the device: vprintf(format, arguments), with the arguments packed at their natural alignment.
#include "sim/access.h"
#include "sim/builtin.h"
#include "sim/locate.h"
#include "sim/number.h"

#include <stdlib.h>

enum { WIDEST_FIELD = 4096 };

typedef struct {
    Warp *warp;
    const Insn *insn;
    uint32_t lane;
    uint64_t next; // the address of the next argument
    int taken;
    bool failed;
    Text out;
} Printer;

static uint64_t take(Printer *printer, unsigned size) {
    uint64_t value = 0;
    printer->next = ROUND_UP(printer->next, size);
    const uint8_t *bytes = printer->failed ? NULL
                                           : locate(printer->warp, printer->insn, printer->lane, PTX_GENERIC,
                                                    printer->next, size, ACCESS_READ);
    if (bytes)
        memcpy(&value, bytes, size);
    printer->failed = !bytes;
    printer->next += size;
    printer->taken++;
    return value;
}

// A width or a precision: digits, or * for an argument.
static int field_size(Printer *printer, const char **at) {
    long size = 0;
    if (**at == '*') {
        ++*at;
        size = (int32_t)take(printer, 4);
    }
    for (; **at >= '0' && **at <= '9'; ++*at)
        size = size > WIDEST_FIELD ? size : size * 10 + (**at - '0');
    return (int)(labs(size) > WIDEST_FIELD ? WIDEST_FIELD : size);
}

static void print_string(Printer *printer, const char *specification) {
    uint64_t address = take(printer, 8);
    Text string = {0};
    if (address && !printer->failed)
        printer->failed = !locate_string(printer->warp, printer->insn, printer->lane, address, &string);
    text_format(&printer->out, specification, address ? text_string(&string) : "(null)");
    text_free(&string);
}

// The host's printf does the formatting, from a specification that is rebuilt of checked parts.
static const char *print_conversion(Printer *printer, const char *percent) {
    const char *at = percent + 1 + strspn(percent + 1, "#0- +");
    Text rebuilt = {0};
    text_append(&rebuilt, percent, (size_t)(at - percent));
    int width = field_size(printer, &at);
    if (width)
        text_format(&rebuilt, "%d", width);
    if (*at == '.') {
        at++;
        int precision = field_size(printer, &at);
        if (precision >= 0)
            text_format(&rebuilt, ".%d", precision);
    }
    size_t shorts = strspn(at, "h"), longs = strspn(at + shorts, "l");
    at += shorts + longs;
    if (*at && strchr("diouxX", *at) && longs) {
        text_format(&rebuilt, "ll%c", *at);
        text_format(&printer->out, rebuilt.data, (long long)take(printer, 8));
    } else if (*at && strchr("diouxXc", *at)) {
        text_format(&rebuilt, "%.*s%c", *at == 'c' ? 0 : (int)shorts, "hh", *at);
        text_format(&printer->out, rebuilt.data, (int)take(printer, 4));
    } else if (*at && strchr("eEfFgGaA", *at)) {
        text_append(&rebuilt, at, 1);
        text_format(&printer->out, rebuilt.data, double_of_bits(take(printer, 8)));
    } else if (*at == 'p') {
        text_add(&rebuilt, "p");
        text_format(&printer->out, rebuilt.data,
                    (void *)(uintptr_t)take(printer, 8)); // NOLINT(performance-no-int-to-ptr)
    } else if (*at == 's') {
        text_add(&rebuilt, "s");
        print_string(printer, rebuilt.data);
    } else {
        text_append(&printer->out, percent, *at == '%' ? 1 : (size_t)(at - percent) + (*at != '\0'));
    }
    text_free(&rebuilt);
    return at + (*at != '\0');
}

bool builtin_printf(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result) {
    *result = UINT64_MAX;
    if (!arguments[0])
        return true;
    Printer printer = {.warp = warp, .insn = insn, .lane = (uint32_t)lane, .next = arguments[1]};
    Text format = {0};
    printer.failed = !locate_string(warp, insn, printer.lane, arguments[0], &format);
    for (const char *at = format.data; *at && !printer.failed;) {
        size_t plain = strcspn(at, "%");
        text_append(&printer.out, at, plain);
        at = at[plain] ? print_conversion(&printer, at + plain) : at + plain;
    }
    Launch *launch = warp->executor->launch;
    if (!printer.failed && launch->sim->print) {
        pthread_mutex_lock(&launch->lock);
        launch->sim->print(launch->sim->print_context, text_string(&printer.out), printer.out.length, insn->source);
        pthread_mutex_unlock(&launch->lock);
    }
    *result = (uint64_t)printer.taken;
    text_free(&format);
    text_free(&printer.out);
    return !printer.failed;
}
