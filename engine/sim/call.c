#include "sim/call.h"
#include "sim/builtin.h"
#include "sim/describe.h"
#include "sim/fault.h"

#include <inttypes.h>
#include <stdlib.h>

// On the lane's stack of calls each record follows the registers that it saved.
typedef struct {
    const Insn *site;
    const SimFunction *callee;
    uint32_t frame, top; // the caller's
    uint32_t gpu_top;    // how much stack a GPU would be using, with the callee's frame
    size_t saved_bytes;
} CallRecord;

static CallRecord record_before(const Text *calls, size_t end) {
    CallRecord record;
    memcpy(&record, calls->data + end - sizeof record, sizeof record);
    return record;
}

static bool under_way(const Text *calls, const SimFunction *function) {
    for (size_t end = calls->length; end > 0;) {
        CallRecord record = record_before(calls, end);
        if (record.callee == function)
            return true;
        end -= sizeof record + record.saved_bytes;
    }
    return false;
}

static void save_registers(Warp *warp, uint32_t lane, const SimFunction *function) {
    for (const Register *r = function->registers; r < function->registers + function->register_count; r++) {
        const char bit = (char)(*row32(warp, r->row) >> lane & 1);
        if (r->lane_bytes)
            text_append(&warp->calls[lane], (const char *)warp->rows + r->row + (size_t)lane * r->lane_bytes,
                        r->lane_bytes);
        else
            text_append(&warp->calls[lane], &bit, 1);
    }
}

static void restore_registers(Warp *warp, uint32_t lane, const SimFunction *function, const char *saved) {
    for (const Register *r = function->registers; r < function->registers + function->register_count; r++) {
        if (r->lane_bytes)
            memcpy(warp->rows + r->row + (size_t)lane * r->lane_bytes, saved, r->lane_bytes);
        else
            set_predicate(warp, r->row, *saved ? ALL_LANES : 0, 1U << lane);
        saved += r->lane_bytes ? r->lane_bytes : 1;
    }
}

static void copy_slot(uint8_t *to_frame, Slot to, const uint8_t *from_frame, Slot from) {
    uint32_t size = to.size < from.size ? to.size : from.size;
    to_frame += to.offset;
    from_frame += from.offset;
    if (size == sizeof(uint32_t)) // these need no call
        memcpy(to_frame, from_frame, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to_frame, from_frame, sizeof(uint64_t));
    else
        memcpy(to_frame, from_frame, size);
}

static void say_no_function(Finding *example, uint64_t pointer) {
    FINDING_SAY(
        example,
        !pointer
            ? M_("%s calls address 0x%" PRIx64 ", which is no device function but a null pointer. Set the function "
                 "pointer, or construct the object, in device code before the call.")
        : address_is_the_hosts(pointer)
            ? M_("%s calls address 0x%" PRIx64
                 ", which is no device function: the function pointer was made on the host. Take the address in device "
                 "code, for example in a __device__ variable that the host reads with cudaMemcpyFromSymbol.")
            : M_("%s calls address 0x%" PRIx64
                 ", which is no device function. The function pointer, or the object of a virtual call, was never set "
                 "up or has been overwritten: make it in device code."),
        pointer);
}

static const SimFunction *find_callee(Warp *warp, const Insn *insn, uint32_t lane) {
    const SimProgram *program = warp->executor->launch->program;
    const SimFunction *callee = insn->call->callee;
    if (!callee) {
        uint64_t pointer = row64(warp, insn->op[0])[lane], offset = pointer - program->module->code_address;
        if (offset % FUNCTION_ADDRESS_STEP == 0 &&
            offset / FUNCTION_ADDRESS_STEP < (uint64_t)program->module->ptx.function_count)
            callee = program->functions[offset / FUNCTION_ADDRESS_STEP];
        if (!callee || callee->ptx->is_kernel) {
            say_no_function(fault_count(warp, insn, lane, MESSAGE_INVALID_FUNCTION_POINTER), pointer);
            return NULL;
        }
    }
    if (callee->ptx->parameter_count == insn->call->argument_count &&
        callee->ptx->result_count == insn->call->result_count)
        return callee;
    WARP_FAULT(warp, insn, lane, MESSAGE_WRONG_SIGNATURE,
               M_("%s calls %s with the parameters of another function. A function pointer was cast to the wrong type: "
                  "declare it with that function's own."),
               callee->ptx->name);
    return NULL;
}

static void tell_call(const Warp *warp, uint32_t lane, CallRecord record, bool returns) {
    CallEvent event = {warp,         lane,       record.site, record.callee,
                       record.frame, record.top, returns,     returns && record.saved_bytes};
    if (warp->traced)
        OBSERVE(warp->executor, called, &event);
}

static bool enter(Warp *warp, const Insn *insn, uint32_t lane, const SimFunction *callee) {
    Text *calls = &warp->calls[lane];
    const Launch *launch = warp->executor->launch;
    uint32_t gpu_top = callee->gpu_frame_size + (calls->length ? record_before(calls, calls->length).gpu_top
                                                               : launch->program->kernel->gpu_frame_size);
    CallRecord record = {insn, callee, (uint32_t)row64(warp, ROW_FRAME)[lane], warp->stack_top[lane], gpu_top, 0};
    // The driver makes room for calls whose depth the compiler knows, so only recursion meets the limit.
    bool recurs = under_way(calls, callee);
    if ((recurs && gpu_top > launch->sim->stack_limit) || record.top + callee->frame_size > launch->stack_bytes ||
        warp->depth == UINT16_MAX) {
        WARP_FAULT(
            warp, insn, lane, MESSAGE_STACK_OVERFLOW,
            M_("%s overflows its stack, %d calls deep. Check that the recursion ends; if it does, make it a loop or "
               "raise cudaLimitStackSize."),
            warp->depth);
        return false;
    }
    size_t before = calls->length;
    if (recurs)
        save_registers(warp, lane, callee);
    record.saved_bytes = calls->length - before;
    text_append(calls, (const char *)&record, sizeof record);
    uint8_t *stack = lane_stack(warp, lane);
    for (int i = insn->call->result_count; i < insn->call->result_count + insn->call->argument_count; i++)
        copy_slot(stack + record.top, callee->slots[i], stack + record.frame, insn->call->slots[i]);
    row64(warp, ROW_FRAME)[lane] = record.top;
    warp->stack_top[lane] = record.top + callee->frame_size;
    tell_call(warp, lane, record, false);
    return true;
}

void caller_argument(const Caller *caller, int index, void *bytes, uint32_t size) {
    const SimCall *call = caller->insn->call;
    const uint8_t *frame = lane_stack(caller->warp, caller->lane) + row64(caller->warp, ROW_FRAME)[caller->lane];
    if (index < call->argument_count)
        copy_slot(bytes, (Slot){0, size}, frame, call->slots[call->result_count + index]);
}

static const Insn *call_builtin(Warp *warp, const Insn *insn, uint32_t mask) {
    const SimCall *call = insn->call;
    EACH_LANE_IN(lane, mask) {
        uint8_t *frame = lane_stack(warp, lane) + row64(warp, ROW_FRAME)[lane];
        uint64_t arguments[MOST_BUILTIN_ARGUMENTS] = {0}, result = 0;
        const Slot word = {0, sizeof(uint64_t)};
        for (int i = 0; i < call->argument_count && i < MOST_BUILTIN_ARGUMENTS; i++)
            copy_slot((uint8_t *)&arguments[i], word, frame, call->slots[call->result_count + i]);
        if (!call->builtin(warp, insn, (int)lane, arguments, &result) && warp->turn == TURN_FAULTED)
            return SIM_SWITCH;
        if (call->result_count)
            copy_slot(frame, call->slots[0], (const uint8_t *)&result, word);
    }
    return warp_go_on(warp, insn);
}

// Neighbours mostly go the same way. The scheduler joins any others that do.
static void send_lane(Warp *warp, uint32_t lane, const Insn *to, int depth) {
    Path *last = warp->path_count ? &warp->paths[warp->path_count - 1] : NULL;
    if (last && last->at == to && last->depth == depth && last->state == PATH_READY)
        last->lanes |= 1U << lane;
    else
        warp_park(warp, (Path){.at = to, .lanes = 1U << lane, .depth = (uint16_t)depth});
}

const Insn *op_call(Warp *warp, const Insn *insn, uint32_t mask) {
    if (insn->call->builtin)
        return call_builtin(warp, insn, mask);
    if (!warp->calls)
        warp->calls = must(calloc(WARP_SIZE, sizeof(Text)));
    EACH_LANE_IN(lane, mask) {
        const SimFunction *callee = find_callee(warp, insn, lane);
        if (!callee || !enter(warp, insn, lane, callee))
            continue;
        send_lane(warp, lane, warp->executor->launch->program->code + callee->entry, warp->depth + 1);
    }
    warp->active &= ~mask;
    if (warp_go_on(warp, insn) != SIM_SWITCH)
        warp_park(warp, (Path){.at = insn + 1, .lanes = warp->active, .depth = (uint16_t)warp->depth});
    // Recursion can go on for ever without a loop.
    if (--warp->fuel <= 0) {
        warp->fuel = LOOP_FUEL;
        warp->turn = TURN_PAUSED;
    }
    return SIM_SWITCH;
}

const Insn *op_return(Warp *warp, const Insn *insn, uint32_t mask) {
    EACH_LANE_IN(lane, mask) {
        Text *calls = &warp->calls[lane];
        CallRecord record = record_before(calls, calls->length);
        calls->length -= sizeof record + record.saved_bytes;
        uint8_t *stack = lane_stack(warp, lane);
        for (int i = 0; i < record.site->call->result_count; i++)
            copy_slot(stack + record.frame, record.site->call->slots[i], stack + record.top, record.callee->slots[i]);
        if (record.saved_bytes)
            restore_registers(warp, lane, record.callee, calls->data + calls->length);
        tell_call(warp, lane, record, true);
        row64(warp, ROW_FRAME)[lane] = record.frame;
        warp->stack_top[lane] = record.top;
        send_lane(warp, lane, record.site + 1, warp->depth - 1);
    }
    warp_park(warp, (Path){.at = insn + 1, .lanes = warp->active & ~mask, .depth = (uint16_t)warp->depth});
    return SIM_SWITCH;
}
