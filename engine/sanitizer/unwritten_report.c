#include "sanitizer/unwritten_report.h"

#include "observe/dataflow.h"
#include "sanitizer/garbage.h"
#include "sanitizer/targets.h"
#include "sim/fault.h"
#include "sim/operands.h"

int unwritten_mark(UnwrittenReport *report) {
    if (!report->mark)
        report->mark = garbage_mark(report->garbage, report->launch->program);
    return report->mark;
}

static const char *advice_in_shared(const SimProgram *program) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if (insn->role == ROLE_BARRIER)
            return M_("Shared memory starts each block with garbage. Write every element that will be read, also in a "
                      "block that has too few threads or too little data to fill it.");
    return M_("Shared memory starts each block with garbage. Write every element that will be read, also in a block "
              "that has too few threads or too little data to fill it, and then call __syncthreads().");
}

static void advise_in_global(Finding *finding, const Launch *launch, const GarbageRead *read) {
    SimRegion region = {0};
    memory_nearest(&launch->sim->memory, read->element.window, &region);
    uint64_t elements = region.size / read->element.width;
    if (indexing_advise_pitch(finding, read->indexing))
        return;
    if (read->is_partly_written && read->element.offset + WRITTEN_WORD > elements &&
        read->element.offset <= elements + WRITTEN_WORD && elements < region.size)
        FINDING_SAY(finding,
                    "%s " M_("Only its first %s bytes were written. The size of a copy or a memset counts "
                             "bytes: give the number of elements times their sizeof."),
                    label_count(elements).text);
    else if (read->is_partly_written)
        FINDING_SAY(finding, "%s " M_("Other parts of it were written. Check that the copy, the memset or the kernel "
                                      "that fills it covers every element that is read."));
    else
        FINDING_SAY(finding, "%s " M_("New device memory holds garbage, even if it often looks like zeros. Clear it "
                                      "with cudaMemset, or copy data to it first."));
}

// A debug build copies a variable before it computes with it.
static int register_of_variable(const PtxFunction *function, const PtxStatement *user, int number) {
    const PtxStatement *copy = definition_of(function, user, &(PtxOperand){.kind = PTX_REG, .number = number});
    bool is_copy = copy && statement_is(copy, "mov") && copy->line == user->line &&
                   copy->operands[copy->operand_count - 1].kind == PTX_REG && user - copy < WARP_SIZE &&
                   copy->operands->kind == PTX_REG;
    return is_copy ? register_of_variable(function, copy, copy->operands[copy->operand_count - 1].number) : number;
}

static Finding describe_variable(const Launch *launch, const GarbageRead *read) {
    const PtxFunction *function = function_of(launch->program, read->blamed);
    const PtxStatement *source = read->blamed->source;
    Finding finding =
        launch_finding(launch, function->is_debug ? MESSAGE_UNINITIALIZED_VARIABLE : MESSAGE_UNINITIALIZED_LOCAL,
                       source, read->block, read->thread);
    finding_say_access(&finding, ACCESS_READ,
                       function->is_debug ? UNNAMED_VARIABLE : M_("an element of its local array"));
    FINDING_SAY(&finding, M_("%s, which nothing has written.") " %s",
                function->is_debug
                    ? M_("A variable that a thread declares starts with garbage, even if it often looks "
                         "like 0. Give it a value where it is declared: = 0, or = {} for an array or a struct.")
                    : M_("An array that a thread declares starts with garbage. Declare it with = {0}, or "
                         "write every element before it is read."));
    if (!function->is_debug)
        return finding;
    finding.place = (SourcePlace){.symbol = source_place_key(function->name), .offset = (int64_t)read->element.offset};
    for (int i = 0; i < function->variable_count; i++)
        if (function->variables[i]->space == PTX_LOCAL)
            finding.place.offset -= launch->program->functions[function->index]->slots[i].offset;
    if (read->space == PTX_REGISTER) {
        ptx_register_name(function, (int)read->element.offset, finding.place.holder);
        ptx_register_name(function, register_of_variable(function, source, (int)read->element.offset),
                          finding.place.copied_from);
    }
    return finding;
}

static Finding describe(const Launch *launch, const GarbageRead *read) {
    if (read->space == PTX_LOCAL || read->space == PTX_REGISTER)
        return describe_variable(launch, read);
    bool in_shared = read->space == PTX_SHARED;
    Finding finding = launch_finding(launch, in_shared ? MESSAGE_UNINITIALIZED_SHARED : MESSAGE_UNINITIALIZED_GLOBAL,
                                     read->blamed->source, read->block, read->thread);
    char object[256];
    text_print(object, sizeof object, in_shared ? M_("%s in shared memory") : "%s",
               element_name(launch, read->element, &finding).text);
    finding.rank = finding.rank << 20 | (uint64_t)finding.index % (1 << 20);
    finding_say_access(&finding, read->blamed->role == ROLE_ATOMIC ? ACCESS_ATOMIC : ACCESS_READ, object);
    FINDING_SAY(&finding, M_("%s, which nothing has written."));
    if (in_shared)
        FINDING_SAY(&finding, "%s %s", advice_in_shared(launch->program));
    else
        advise_in_global(&finding, launch, read);
    return finding;
}

void unwritten_take(UnwrittenReport *report, const MemoryTaint *core) {
    for (int i = 0; i < core->read_count; i++) {
        const GarbageRead *read = core->reads[i];
        bool may_wait = report->garbage && read->space == PTX_GLOBAL;
        if (!read->is_used && !read->is_stored && !read->is_shown)
            continue;
        report->inherits |= read->inherited;
        report->steers |= may_wait && read->is_used;
        report->is_shown |= may_wait && read->is_shown;
        report->is_whole |= may_wait && read->count && !read->is_partly_written;
        if (!read->count)
            continue;
        Finding finding = describe(report->launch, read);
        finding.count = read->count;
        findings_add(may_wait ? &report->deferred : &report->certain, &finding);
    }
}

// Garbage has decided what the threads do, so all that they could write is in doubt. False if that is not known.
static bool mark_all_results(UnwrittenReport *report) {
    const Launch *launch = report->launch;
    Arena arena = {0};
    Targets targets = targets_find(&arena, launch, TARGETS_OF_WRITES);
    bool is_known = !targets.any;
    for (const Insn *insn = launch->program->code; insn < launch->program->code + launch->program->insn_count; insn++)
        is_known &= !(insn->role == ROLE_CALL && insn->call->builtin);
    for (int marks = 0; marks < 2; marks++) {
        for (int i = 0; is_known && i < targets.count; i++) {
            SimRegion region;
            is_known = memory_nearest(&launch->sim->memory, targets.allocations[i], &region) && region.written;
            if (is_known && marks)
                memset(region.written, unwritten_mark(report) << WRITTEN_MARK_SHIFT, written_map_size(region.size));
        }
    }
    arena_free(&arena);
    return is_known;
}

void unwritten_finish(UnwrittenReport *report, bool counts) {
    Findings *findings = report->launch->run->findings;
    for (int i = 0; counts && i < report->certain.count; i++)
        findings_add(findings, &report->certain.items[i]);
    if (counts && (report->deferred.count || report->inherits)) {
        garbage_defer(report->garbage, unwritten_mark(report), &report->deferred, report->inherits, report->is_whole);
        if (report->is_shown || (report->steers && !mark_all_results(report)))
            garbage_confirm(report->garbage, (uint16_t)(1 << report->mark), findings);
    }
    report->launch->sim->memory.unwritings += report->mark != 0;
    findings_free(&report->certain);
    findings_free(&report->deferred);
}
