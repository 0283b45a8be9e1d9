// A lesson's sources, with what the analysis says of each line in the margin.
#include "base/typed.h"
#include "subject/own_program.h"
#include "tui/text/analysis.h"
#include "tui/text/code.h"
#include "tui/text/counters.h"
#include "tui/text/pages.h"

#include <stdio.h>

enum { MARGIN_WIDTH = FIGURE_WIDTH + 1, NARROWEST_CODE = 44, NUMBER_WIDTH = 4, MOST_MARKS = 3 };
enum { MOST_NOTES = MOST_MARKS + MOST_FIGURES + 3 };

typedef struct {
    Label words;
    Style style;
} Note;

// Less of the time than this is not worth a place in the margin.
static const double LEAST_SHARE = 0.03;

typedef struct {
    Counters counters;
    double share; // of the estimated time of all lines, in any file
} LineSum;

static double time_of_lines(const Launches *launches, const char *kernel) {
    double all = 0;
    for (size_t i = 0; i < launches->count; i++)
        for (size_t n = 0;
             n < launches->items[i].lines.count && (!kernel || text_is(launches->items[i].kernel, kernel)); n++)
            all += launches->items[i].lines.items[n].time_us;
    return all;
}

Table source_counters_by_line(const Launches *launches, const char *kernel, const char *file) {
    Table by_line = {0};
    double all = time_of_lines(launches, kernel);
    for (size_t i = 0; i < launches->count; i++) {
        CountedLines lines = launches->items[i].lines;
        if (kernel && !text_is(launches->items[i].kernel, kernel))
            continue;
        for (size_t n = 0; n < lines.count; n++) {
            if (!text_is(lines.items[n].file, file))
                continue;
            LineSum *sum = table_get(&by_line, (uint64_t)lines.items[n].line, sizeof *sum);
            counters_add(&sum->counters, lines.items[n].counters);
            sum->share += all > 0 ? lines.items[n].time_us / all : 0;
        }
    }
    return by_line;
}

static bool names_line(const Finding *finding, const char *file, int line) {
    return (finding->line == line && text_is(finding->file, file)) ||
           (finding->other_line == line && text_is(finding->other_file, file));
}

// One for each kind. Yields how many there are.
static int finding_notes(const Findings *findings, const char *file, int line, Note *notes) {
    int count = 0;
    for (int i = 0; i < findings_total(findings) && count < MOST_MARKS; i++) {
        const Finding *finding = &findings->items[i];
        if (!names_line(finding, file, line))
            continue;
        notes[count].style = finding_is_remark(finding) ? STYLE_WARNING : STYLE_BAD;
        text_print(notes[count].words.text, sizeof(Label), finding_is_remark(finding) ? "? %s" : "✗ %s",
                   kind_name(finding->kind));
        int first = 0;
        while (!text_is(notes[first].words.text, notes[count].words.text))
            first++;
        count += first == count;
    }
    return count;
}

static int line_notes(const Result *result, const char *file, const Table *by_line, int line, Note *notes) {
    Figure figures[MOST_FIGURES];
    const LineSum *sum = table_find(by_line, (uint64_t)line);
    int count = finding_notes(&result->findings, file, line, notes),
        figure_count = sum ? counters_figures(&sum->counters, figures) : 0;
    for (int i = 0; i < figure_count; i++)
        notes[count++] = (Note){figures[i].brief, figures[i].wasteful ? STYLE_WARNING : STYLE_FAINT};
    if (sum && sum->share >= LEAST_SHARE) {
        notes[count].style = STYLE_PLAIN;
        text_print(notes[count++].words.text, sizeof(Label), M_("~%.0f%% time"), 100 * sum->share);
    }
    return count;
}

static void set_below(Page *page, const Note *notes, int count, int indent) {
    for (int i = 0; i < count; i++) {
        page_pad(page, indent);
        page_add(page, STYLE_FAINT, "%s", i ? ", " : "↳ ");
        page_add(page, notes[i].style, "%s", notes[i].words.text);
    }
    if (count)
        page_wrap(page, indent + 2);
}

void source_notes_render(Page *page, const Lab *lab, int row, const Table *by_line, int line, int indent) {
    Note notes[MOST_NOTES];
    int count = line_notes(&lab->results[row], lab_variant(lab, row)->source.name, by_line, line, notes);
    set_below(page, notes, count, indent);
}

static bool has_margin(const Page *page) {
    return page->width >= MARGIN_WIDTH + NARROWEST_CODE;
}

// The notes go down the margin, beside the rows of one source line and below them if need be. A finding whose name is
// too long for it has only its mark there.
static void set_side_by_side(Page *page, const Note *notes, int count, Page *code) {
    Page margin = {.width = FIGURE_WIDTH};
    for (int i = 0; i < count; i++) {
        bool goes_below = notes[i].style == STYLE_BAD && text_starts(notes[i].words.text, "✗") &&
                          text_width(message_shown(&margin.arena, notes[i].words.text)) > FIGURE_WIDTH;
        page_add(&margin, notes[i].style, "%s", goes_below ? "✗" : notes[i].words.text);
        set_below(code, &notes[i], goes_below, NUMBER_WIDTH);
        page_end(&margin);
    }
    for (int row = 0; row < margin.count || row < code->count; row++) {
        for (int i = 0; row < margin.count && i < margin.lines[row].count; i++)
            page_put(page, margin.lines[row].cells[i].style, margin.lines[row].cells[i].character);
        page_pad(page, FIGURE_WIDTH);
        page_put(page, STYLE_FAINT, L'│');
        for (int i = 0; row < code->count && i < code->lines[row].count; i++)
            page_put(page, code->lines[row].cells[i].style, code->lines[row].cells[i].character);
        page_end(page);
    }
    page_free(&margin);
}

// The row's source, with empty lines where it would give the exercise's answer away.
static const char *shown_text(Arena *arena, const Lab *lab, int row) {
    Text text = {0};
    bool hid = false;
    char *rest = arena_string(arena, lab_variant(lab, row)->source.text);
    for (int number = 1; rest && *rest; number++) {
        const char *line = strsep(&rest, "\n");
        bool hides = lab_hides_line(lab, row, number);
        text_format(&text, "%s\n",
                    !hides ? line
                    : hid  ? ""
                           : message_shown(arena, "    // " M_("Hidden: this is the exercise.")));
        hid = hides;
    }
    const char *kept = arena_string(arena, text_string(&text));
    text_free(&text);
    return kept;
}

static int next_compile_error(const Result *result, const char **log, const SourceFile *source) {
    return result->id == MESSAGE_COMPILE_ERROR ? typed_next_error(log, source->name) : 0;
}

// The user's file shows its own values of macros, and so the margin has those that the launch pane has changed.
static int own_notes(const Lab *lab, const SourceFile *source, int line, Note *notes) {
    const Subject *subject = lab->settings.subject;
    const char *log = text_string(&lab->results->message);
    int count = 0, wrong = 0;
    while ((wrong = next_compile_error(lab->results, &log, source)) && wrong != line) {
    }
    if (wrong)
        notes[count++] = (Note){{"✗ " M_("error")}, STYLE_BAD};
    for (int i = PARAMETER_SHARED + 1; i < subject->parameter_count - 1; i++) {
        int64_t value = settings_value(&lab->settings, i);
        if (value == subject->parameters[i].defaults[ON_SIM] || !own_program_defines_at(subject->own, i, source, line))
            continue;
        notes[count].style = STYLE_WARNING;
        text_print(notes[count].words.text, sizeof(Label), M_("now %s"),
                   parameter_label(&subject->parameters[i], value).text);
        return count + 1;
    }
    return count;
}

// Yields where on the page the line `sought` is.
static int annotated_render(Page *page, const SourceFile *source, const Lab *lab, int row, int sought) {
    const Result *result = &lab->results[row];
    int place = 0;
    Table by_line = source_counters_by_line(result_counted_launches(result), NULL, source->name);
    Page code = {.width = page->width - MARGIN_WIDTH};
    bool in_comment = false;
    const char *rest = source->text;
    for (int line = 1; *rest; line++) {
        Note notes[MOST_NOTES];
        int count = line_notes(result, source->name, &by_line, line, notes);
        count += lab->captured ? own_notes(lab, source, line, notes + count) : 0;
        place = line == sought ? page->count : place;
        rest =
            code_line_render(has_margin(page) ? &code : page, rest, code_language_of(source->name), line, &in_comment);
        if (has_margin(page))
            set_side_by_side(page, notes, count, &code);
        else
            set_below(page, notes, count, NUMBER_WIDTH);
        page_free(&code);
    }
    table_free(&by_line);
    return place;
}

static void heading(Page *page, const SourceFile *source) {
    page_gap(page);
    page_paragraph(page, STYLE_HEADING, 0, source->name);
}

static bool is_first_with_its_source(const Subject *subject, int variant) {
    int first = 0;
    while (!text_is(subject->variants[first].source.name, subject->variants[variant].source.name))
        first++;
    return first == variant;
}

// With no lab to say whether an exercise is still open, sources that hold its answer are left out.
void plain_sources_render(Page *page, const Lesson *lesson) {
    const Subject *subject = &lesson->subject;
    for (int i = 0; i < lesson->exercise_count; i++)
        if (lesson->exercises[i].hidden_count)
            return;
    for (int i = 0; i < subject->variant_count; i++) {
        const SourceFile *source = &subject->variants[i].source;
        if (!is_first_with_its_source(subject, i))
            continue;
        heading(page, source);
        page_gap(page);
        code_render(page, source->text, CODE_CUDA, true);
    }
}

static int first_compile_error(const Lab *lab, const SourceFile *source) {
    const char *log = text_string(&lab->results->message);
    return next_compile_error(lab->results, &log, source);
}

const SourceFile *own_source_of(const Lab *lab, int row) {
    const OwnProgram *program = lab->settings.subject->own;
    for (int i = program->file_count; i-- > 0;) // a header's error often causes those of the file that includes it
        if (first_compile_error(lab, &program->files[i]))
            return &program->files[i];
    return &lab_variant(lab, row)->source;
}

int own_sources_render(Page *page, const Lab *lab, int row) {
    enum { MOST_SHOWN_BYTES = 256 << 10 }; // of the other files, since the page is made again for each frame
    const OwnProgram *program = lab->settings.subject->own;
    const CaptureSummary *capture = lab_variant(lab, row)->capture;
    const SourceFile *first = own_source_of(lab, row);
    bool is_there = capture && own_program_file(program, capture->file);
    size_t bytes = 0;
    heading(page, first);
    int place = annotated_render(page, first, lab, row, is_there ? capture->line : first_compile_error(lab, first));
    for (const SourceFile *file = program->files; file < program->files + program->file_count; file++) {
        if (text_is(file->name, first->name) || (bytes += strlen(file->text)) > MOST_SHOWN_BYTES)
            continue;
        heading(page, file);
        annotated_render(page, file, lab, row, 0);
    }
    return place;
}

void sources_render(Page *page, const Lab *lab, int variant) {
    const Subject *subject = lab->settings.subject;
    const SourceFile *own =
        &(SourceFile){.name = lab_variant(lab, variant)->source.name, .text = shown_text(&page->arena, lab, variant)};
    heading(page, own);
    // The margin is there before the results are, so that the code does not jump when they come.
    if (!lab->options.worker.no_analysis)
        page_paragraph(page, STYLE_FAINT, 0,
                       has_margin(page) ? M_("The margin is the simulator's; ? explains it.")
                                        : M_("↳ is the simulator's; ? explains it."));
    page_gap(page);
    if (lab->options.worker.no_analysis)
        code_render(page, own->text, CODE_CUDA, true);
    else
        annotated_render(page, own, lab, variant, 0);
    for (int i = 0; i < subject->variant_count; i++) {
        const SourceFile *source = &subject->variants[i].source;
        if (!is_first_with_its_source(subject, i) || text_is(source->name, own->name))
            continue;
        heading(page, source);
        page_gap(page);
        code_render(page, shown_text(&page->arena, lab, i), CODE_CUDA, true);
    }
}
