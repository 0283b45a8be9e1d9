#include "tui/picture/captured.h"

#include <math.h>

enum { MOST_WIDTHS = 8 };

typedef struct {
    int64_t elements, values[MOST_WIDTHS];
    int count;
} Widths;

static void offer(Widths *widths, int64_t width) {
    bool is_new = width > 1 && width < widths->elements && widths->elements % width == 0 && widths->count < MOST_WIDTHS;
    for (int i = 0; i < widths->count; i++)
        is_new &= widths->values[i] != width;
    if (is_new)
        widths->values[widths->count++] = width;
}

// The likeliest first: two of the kernel's arguments that multiply to its size, and of those the one that the grid's x
// covers; a pitch, if its y covers one of them; then any one of them; the threads along x; a square; a macro; powers of
// two; and what divides it.
static Widths widths_of(const Settings *settings, const CaptureSummary *capture, int64_t elements) {
    const Amounts integers = capture->integers;
    int64_t across = capture->grid.axis[0] * capture->block.axis[0];
    Widths widths = {.elements = elements};
    for (int round = 0; round < 2; round++)
        for (size_t i = integers.count; i-- > 0;)
            for (size_t k = 0; k < integers.count; k++) {
                int64_t width = (int64_t)integers.items[i].value;
                bool is_covered = width <= across && width > across - capture->block.axis[0];
                if (integers.items[k].value * (double)width == (double)elements && (round || is_covered))
                    offer(&widths, width);
            }
    for (size_t i = 0; i < integers.count; i++) {
        int64_t rows = (int64_t)integers.items[i].value, down = capture->grid.axis[1] * capture->block.axis[1];
        if (rows <= down && rows > down - capture->block.axis[1] && elements % rows == 0)
            offer(&widths, elements / rows);
    }
    for (size_t i = 0; i < integers.count; i++)
        offer(&widths, (int64_t)integers.items[i].value);
    int64_t root = llround(sqrt((double)elements));
    offer(&widths, across);
    offer(&widths, root * root == elements ? root : 0);
    for (int i = 0; i < settings->subject->parameter_count; i++)
        offer(&widths, settings->subject->parameters[i].choices ? 0 : settings_value(settings, i));
    offer(&widths, capture->block.axis[0]);
    for (int64_t width = WARP_SIZE; width < elements; width *= 2)
        offer(&widths, width);
    for (int64_t rows = root; rows > 1 && widths.count < MOST_WIDTHS; rows--)
        offer(&widths, elements % rows ? 0 : elements / rows);
    return widths;
}

// A launch in two dimensions opens as matrices.
static Sheet sheet_of(const CaptureSummary *capture, const SummaryBuffer *buffer, const Scene *scene) {
    int64_t elements = (int64_t)buffer->count;
    Widths widths = widths_of(&scene->lab->settings, capture, elements);
    bool is_flat = capture->grid.axis[1] * capture->block.axis[1] == 1;
    int64_t choice = picture_wrap(scene->viewpoint->shape + !is_flat, widths.count + 1),
            columns = choice ? widths.values[choice - 1] : elements;
    return (Sheet){buffer->name, choice > 0, buffer->type[0] == 'f', elements / columns, columns, NULL, 0};
}

void sheets_of_capture(Sheets *sheets, const Scene *scene, AnswerSource source) {
    const Inquiry *inquiry = &scene->lab->inquiries[source];
    const Captures *known = inquiry->job.captures.count ? &inquiry->job.captures : &inquiry->captures;
    sheets->output = -1;
    sheets->is_pending = inquiry->row != scene->row || !known->count;
    if (sheets->is_pending)
        return;
    sheets->planned.captures = captures_copy(known); // the next question frees the inquiry's
    const CaptureSummary *capture = sheets->planned.captures.items;
    if (lab_is_whole_program(scene->lab, scene->row))
        sheets->planned.plan.block = capture->block;
    for (int i = 0; i < (int)capture->buffers.count && i < MOST_JOB_BUFFERS; i++) {
        const SummaryBuffer *buffer = &capture->buffers.items[i];
        sheets->sheets[sheets->count++] = sheet_of(capture, buffer, scene);
        if (buffer->is_output && (sheets->output < 0 || buffer->count > capture->buffers.items[sheets->output].count))
            sheets->output = i;
    }
    // The largest say most, and a __constant__ number least.
    for (int shown = 0; shown < MOST_INPUTS_SHOWN; shown++) {
        int largest = -1;
        for (int i = 0; i < sheets->count; i++)
            if (!capture->buffers.items[i].is_output && (!shown || i != sheets->inputs[0]) &&
                (largest < 0 || sheet_count(&sheets->sheets[i]) > sheet_count(&sheets->sheets[largest])))
                largest = i;
        if (largest >= 0)
            sheets->inputs[sheets->input_count++] = largest;
    }
}
