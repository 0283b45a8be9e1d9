// Asynchronous copies, their groups, and mbarriers. All but the bulk copies become plain loads, stores and atomics.
#include "sim/async.h"
#include "sim/atomic.h"
#include "sim/barrier.h"
#include "sim/bulk_copy.h"
#include "sim/decoder.h"

enum { MOST_GROUPS_LEFT = UINT8_MAX };

static AsyncKind kind_of(const char *name) {
    return name[0] == 'w' ? ASYNC_PRODUCT : strstr(name, ".bulk") ? ASYNC_BULK_COPY : ASYNC_COPY;
}

static Insn access_to(Decoder *decoder, int operand, PtxSpace space) {
    Insn access = {.space = (uint8_t)space};
    operand_address(decoder, operand_at(decoder, operand), &access);
    return access;
}

void decode_commit(Decoder *decoder, const char *name) {
    opcode_take(decoder, "sync");
    opcode_take(decoder, "aligned");
    emit(decoder, (Insn){.run = op_commit, .role = ROLE_NONE, .async = (uint8_t)kind_of(name)});
}

// Kernels rely on one warp's wait for wgmma to stand for all four of its group, so those meet here.
void decode_group_wait(Decoder *decoder, const char *name) {
    bool all = text_ends(name, "all");
    int64_t left = all ? 0 : operand_at(decoder, 0)->value;
    opcode_take(decoder, "read");
    opcode_take(decoder, "sync");
    opcode_take(decoder, "aligned");
    if (all)
        decode_commit(decoder, name);
    emit(decoder, (Insn){.run = op_await,
                         .role = ROLE_NONE,
                         .async = (uint8_t)kind_of(name),
                         .mode = (uint8_t)(left < MOST_GROUPS_LEFT ? left : MOST_GROUPS_LEFT)});
    if (kind_of(name) == ASYNC_PRODUCT)
        emit(decoder, (Insn){.run = op_warpgroup_barrier,
                             .role = ROLE_BARRIER,
                             .op = {ROW_SINK, ROW_ZERO, row_constant(decoder, PTX_u32, WARPGROUP_THREADS)}});
}

// How many bytes a cp.async reads, as a row; or 0 if it reads all. A predicate in that place means "none".
static uint32_t source_size(Decoder *decoder, uint32_t size) {
    int count = decoder->statement->operand_count - (strstr(decoder->statement->opcode, "cache_hint") != NULL);
    const PtxOperand *operand = count > 3 ? operand_at(decoder, 3) : NULL;
    if (!operand || (operand->kind == PTX_INTEGER && operand->value == size))
        return 0;
    if (operand->kind != PTX_REG || operand->variable->type != PTX_pred)
        return row_source(decoder, operand, PTX_u32);
    return emit_row(decoder, "selp.u32", row_scratch(decoder), ROW_ZERO, row_constant(decoder, PTX_u32, size),
                    row_source(decoder, operand, PTX_pred));
}

static void load_with_zeros(Decoder *decoder, Insn load, uint32_t size, uint32_t given) {
    for (int i = 0; i < load.count; i++)
        emit_row(decoder, "mov.u32", load.op[i], ROW_ZERO, 0, 0);
    Guard guard = guard_narrow(decoder, emit_with(decoder, "setp.ge.u32", given, size));
    emit(decoder, load);
    guard_restore(decoder, guard);
    guard_narrow(decoder, emit_with(decoder, "setp.lt.u32", emit_with(decoder, "sub.u32", given, 1), size - 1));
    load.run = op_load_part;
    load.site = decoder->program->site_count++;
    load.fragments = decoder_fragments(decoder, load.op, load.count, &given, 1);
    emit(decoder, load);
    guard_restore(decoder, guard);
}

// cp.async [shared], [global], size [, size of the source]
void decode_async_copy(Decoder *decoder, const char *name) {
    (void)name;
    opcode_take(decoder, "ca cg");
    opcode_take_hints(decoder);
    Insn store = access_to(decoder, 0, opcode_take_space(decoder)),
         load = access_to(decoder, 1, opcode_take_space(decoder));
    int64_t size = operand_at(decoder, 2)->value;
    if (size != 4 && size != 8 && size != 16) {
        decoder_lacks_instruction(decoder);
        return;
    }
    for (int i = 0; i < size / 4; i++)
        load.op[i] = store.op[i] = row_scratch(decoder);
    load.type = store.type = PTX_u32;
    load.width = store.width = 4;
    load.count = store.count = (uint8_t)(size / 4);
    load.async = store.async = ASYNC_COPY;
    load.run = op_load, load.role = ROLE_LOAD;
    store.run = op_store, store.role = ROLE_STORE;
    uint32_t given = source_size(decoder, (uint32_t)size);
    if (given)
        load_with_zeros(decoder, load, (uint32_t)size, given);
    else
        emit(decoder, load);
    emit(decoder, store);
}

// `at` has an mbarrier's address.
static void emit_telling(Decoder *decoder, Insn at, SimHandler *handler, AsyncKind kind) {
    at.run = handler;
    at.role = ROLE_NONE;
    at.async = (uint8_t)kind;
    emit(decoder, at);
}

static Insn mbarrier_access(Decoder *decoder, Insn at, SimHandler *handler, Role role, uint32_t value) {
    at.run = handler;
    at.role = (uint8_t)role;
    at.site = decoder->program->site_count++;
    at.type = PTX_u64;
    at.width = sizeof(uint64_t);
    at.count = 1;
    at.op[0] = value;
    decoder->program->is_async = true;
    return at;
}

static uint32_t packed_update(Decoder *decoder, uint32_t arrivals, uint32_t dropped, uint32_t bytes) {
    return emit_row(decoder, "_mbarrier.u64", row_scratch(decoder), arrivals, dropped, bytes);
}

static void emit_update(Decoder *decoder, Insn at, uint32_t result, uint32_t update) {
    Insn atomic = mbarrier_access(decoder, at, op_atomic, ROLE_ATOMIC, result);
    atomic.mode = ATOMIC_ARRIVE;
    atomic.op[1] = update;
    atomic.op[2] = ROW_ZERO;
    emit(decoder, atomic);
}

static PtxSpace take_mbarrier_parts(Decoder *decoder) {
    opcode_take(decoder, "b64");
    opcode_take(decoder, "release acquire relaxed");
    opcode_take(decoder, "cta cluster");
    return opcode_take_space(decoder);
}

static void decode_arrival(Decoder *decoder, PtxSpace space, bool drops) {
    bool expects = opcode_take(decoder, "expect_tx");
    opcode_take(decoder, "noComplete");
    Insn at = access_to(decoder, 1, space);
    uint32_t one = row_constant(decoder, PTX_u32, 1),
             given = decoder->statement->operand_count > 2 ? row_source(decoder, operand_at(decoder, 2), PTX_u32) : one,
             count = expects ? one : given;
    uint32_t update = packed_update(decoder, count, drops ? count : ROW_ZERO, expects ? given : ROW_ZERO);
    emit_telling(decoder, at, op_release, ASYNC_NONE);
    emit_update(decoder, at, row_result(decoder, operand_at(decoder, 0), PTX_u64), update);
}

void decode_mbarrier(Decoder *decoder, const char *name) {
    (void)name;
    enum { ARRIVE, ARRIVE_DROP, INIT, EXPECT, COMPLETE, PENDING };
    PtxSpace space = take_mbarrier_parts(decoder);
    int what = opcode_take_any(decoder, "arrive arrive_drop init expect_tx complete_tx pending_count");
    if (what < 0) {
        decoder_lacks_instruction(decoder);
    } else if (what <= ARRIVE_DROP) {
        decode_arrival(decoder, space, what == ARRIVE_DROP);
    } else if (what == PENDING) {
        uint32_t state = row_source(decoder, operand_at(decoder, 1), PTX_u64);
        emit_row(decoder, "_awaited.u64", row_result(decoder, operand_at(decoder, 0), PTX_u32), state, 0, 0);
    } else {
        Insn at = access_to(decoder, 0, space);
        uint32_t value = row_source(decoder, operand_at(decoder, 1), PTX_u32);
        value = what == COMPLETE ? emit_row(decoder, "neg.s32", row_scratch(decoder), value, 0, 0) : value;
        if (what == INIT)
            emit(decoder,
                 mbarrier_access(decoder, at, op_store, ROLE_STORE, packed_update(decoder, value, value, ROW_ZERO)));
        else
            emit_update(decoder, at, ROW_SINK, packed_update(decoder, ROW_ZERO, ROW_ZERO, value));
    }
}

// done, [mbarrier], the state that an arrival gave or a phase's parity
void decode_mbarrier_wait(Decoder *decoder, const char *name) {
    (void)name;
    bool by_parity = opcode_take(decoder, "parity");
    Insn at = access_to(decoder, 1, take_mbarrier_parts(decoder));
    Insn load = mbarrier_access(decoder, at, op_load, ROLE_LOAD, row_scratch(decoder));
    uint32_t phase = row_source(decoder, operand_at(decoder, 2), by_parity ? PTX_u32 : PTX_u64);
    uint32_t done = row_scratch(decoder);
    emit(decoder, load);
    emit_poll(decoder, &load);
    emit_row(decoder, by_parity ? "_phase_over.u32" : "_phase_over.u64", done, load.op[0], phase, 0);
    Guard guard = guard_narrow(decoder, done);
    emit_telling(decoder, at, op_acquire, ASYNC_NONE);
    guard_restore(decoder, guard);
    emit_row(decoder, "mov.pred", row_result(decoder, operand_at(decoder, 0), PTX_pred), done, 0, 0);
}

// The copies are over, so the arrival comes at once. Without .noinc it would only undo an increase.
void decode_copy_arrival(Decoder *decoder, const char *name) {
    (void)name;
    bool arrives = opcode_take(decoder, "noinc");
    Insn at = access_to(decoder, 0, take_mbarrier_parts(decoder));
    emit_telling(decoder, at, op_track, ASYNC_COPY);
    if (arrives)
        emit_update(decoder, at, ROW_SINK,
                    packed_update(decoder, row_constant(decoder, PTX_u32, 1), ROW_ZERO, ROW_ZERO));
}

// st.async [address], value, [mbarrier]
void decode_async_store(Decoder *decoder, const char *name) {
    (void)name;
    if (!opcode_take(decoder, "mbarrier::complete_tx::bytes")) {
        decoder_lacks_instruction(decoder);
        return;
    }
    decode_load_store(decoder, "st");
    if (decoder->lacking)
        return;
    Insn *store = &decoder->program->code[decoder->program->insn_count - 1];
    store->async = ASYNC_TRACKED;
    uint32_t bytes = row_constant(decoder, PTX_u32, 0 - (uint64_t)store->width * store->count);
    Insn at = access_to(decoder, 2, store->space);
    emit_telling(decoder, at, op_track, ASYNC_TRACKED);
    emit_update(decoder, at, ROW_SINK, packed_update(decoder, ROW_ZERO, ROW_ZERO, bytes));
}

static Insn bulk_side(Decoder *decoder, int operand, AsyncKind kind) {
    const char *part = decoder->part_count ? decoder->parts[0] : "";
    Insn side = access_to(decoder, operand, text_starts(part, "shared") ? PTX_SHARED : PTX_GLOBAL);
    if (text_word_index("global shared::cta shared::cluster", part) < 0 || !opcode_take(decoder, part))
        decoder_lacks_instruction(decoder);
    side.op[0] = side.op[1] = side.op[2] = side.op[3] = ROW_ZERO;
    side.width = 4;
    side.count = 1;
    side.async = (uint8_t)kind;
    return side;
}

// [to], [from], size, [mbarrier], blocks; or with [map, {coordinates}] for the side in global memory, and no size
void decode_bulk_copy(Decoder *decoder, const char *name) {
    (void)name;
    BulkCopy *copy = ARENA_NEW(decoder->arena, BulkCopy, 1);
    copy->rank = opcode_take(decoder, "tensor") ? 1 + opcode_take_any(decoder, "1d 2d 3d 4d 5d") : 0;
    opcode_take(decoder, "tile");
    opcode_take_hints(decoder);
    bool is_multicast = opcode_take(decoder, "multicast::cluster");
    AsyncKind kind =
        opcode_take_any(decoder, "mbarrier::complete_tx::bytes bulk_group") ? ASYNC_BULK_COPY : ASYNC_TRACKED;
    Insn to = bulk_side(decoder, 0, kind), from = bulk_side(decoder, 1, kind);
    const PtxOperand *tensor = operand_at(decoder, to.space == PTX_SHARED);
    uint32_t sources[MOST_TENSOR_RANK + 3] = {0};
    int next = 2, count = 0;
    if (tensor->item_count != copy->rank || (to.space == PTX_SHARED) != (kind == ASYNC_TRACKED))
        decoder_lacks_instruction(decoder);
    for (int d = 0; d < copy->rank && d < tensor->item_count; d++)
        sources[count++] = copy->coordinates[d] = row_source(decoder, &tensor->items[d], PTX_u32);
    if (!copy->rank)
        sources[count++] = copy->size = row_source(decoder, operand_at(decoder, next++), PTX_u32);
    if (kind == ASYNC_TRACKED) {
        copy->barrier = access_to(decoder, next++, PTX_SHARED);
        sources[count++] = copy->barrier.op[ADDRESS_OPERAND];
    }
    if (is_multicast)
        sources[count++] = copy->blocks = row_source(decoder, operand_at(decoder, next), PTX_u16);
    from.run = op_bulk_source, from.role = ROLE_LOAD;
    from.fragments = decoder_fragments(decoder, NULL, 0, NULL, 0);
    to.run = op_bulk_copy, to.role = ROLE_STORE;
    copy->to = to;
    to.details = copy;
    to.fragments = decoder_fragments(decoder, NULL, 0, sources, count);
    emit(decoder, from);
    emit(decoder, to);
}
