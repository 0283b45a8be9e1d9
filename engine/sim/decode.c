// Decodes a kernel and the functions that it can reach into one program.
#include "sim/decoder.h"
#include "sim/observer.h"
#include "sim/warp.h"

enum { FRAME_ALIGN = 16, LARGEST_FRAME = 512 * 1024, DYNAMIC_SHARED_ALIGN = 16 };

void emit(Decoder *decoder, Insn insn) {
    insn.guard = decoder->guard;
    insn.guard_flip = decoder->guard_flip;
    insn.source = decoder->statement;
    decoder->program->is_async |= insn.async != ASYNC_NONE;
    *ARENA_PUSH(&decoder->scratch, decoder->program->code, decoder->program->insn_count) = insn;
}

uint32_t emit_row(Decoder *decoder, const char *opcode, uint32_t result, uint32_t a, uint32_t b, uint32_t c) {
    const Row *row = row_find(opcode);
    if (row)
        emit(decoder, (Insn){.run = row->run, .op = {result, a, b, c}});
    else
        decoder_lacks_instruction(decoder);
    return result;
}

uint32_t emit_typed(Decoder *decoder, const char *name, PtxType type, uint32_t result, uint32_t a, uint32_t b) {
    bool bits = ptx_type_kind(type) == 'b';
    return emit_row(decoder,
                    arena_format(&decoder->scratch, "%s.%s%s", name, bits ? "u" : "", ptx_type_name(type) + bits),
                    result, a, b, 0);
}

const Operands *decoder_fragments(Decoder *decoder, const uint32_t *results, int result_count, const uint32_t *sources,
                                  int source_count) {
    Operands *operands = ARENA_NEW(decoder->arena, Operands, 1);
    uint32_t *rows = ARENA_NEW(decoder->arena, uint32_t, result_count + source_count + 1);
    for (int i = 0; i < result_count + source_count; i++)
        rows[i] = i < result_count ? results[i] : sources[i - result_count];
    *operands = (Operands){rows, rows + result_count, result_count, source_count};
    return operands;
}

SimFunction *decoder_reach(Decoder *decoder, PtxFunction *ptx) {
    SimFunction **function = &decoder->program->functions[ptx->index];
    if (!*function) {
        *function = ARENA_NEW(decoder->arena, SimFunction, 1);
        (*function)->ptx = ptx;
        *ARENA_PUSH(&decoder->scratch, decoder->queue, decoder->queue_count) = *function;
    }
    return *function;
}

uint32_t emit_with(Decoder *decoder, const char *opcode, uint32_t a, uint32_t constant) {
    return emit_row(decoder, opcode, row_scratch(decoder), a, row_constant(decoder, PTX_u32, constant), 0);
}

Guard guard_narrow(Decoder *decoder, uint32_t predicate) {
    Guard before = {decoder->guard, decoder->guard_flip};
    guard_restore(decoder, (Guard){ROW_TRUE, 0});
    uint32_t own = before.flip ? emit_row(decoder, "not.pred", row_scratch(decoder), before.row, 0, 0) : before.row;
    decoder->guard =
        own == ROW_TRUE ? predicate : emit_row(decoder, "and.pred", row_scratch(decoder), own, predicate, 0);
    return before;
}

void guard_restore(Decoder *decoder, Guard guard) {
    decoder->guard = guard.row;
    decoder->guard_flip = guard.flip;
}

static void begin_statement(Decoder *decoder, const PtxStatement *statement) {
    decoder->statement = statement;
    decoder->guard = ROW_TRUE;
    decoder->guard_flip = 0;
    decoder->scratch_used = decoder->widening_count = 0;
    decoder->lacking = NULL;
    opcode_split(decoder);
    if (statement->guard) {
        PtxOperand predicate = *statement->guard;
        predicate.negated = false;
        decoder->guard = row_source(decoder, &predicate, PTX_pred);
        decoder->guard_flip = statement->guard->negated ? ALL_LANES : 0;
    }
}

static void decode_statement(Decoder *decoder) {
    int before = decoder->program->insn_count;
    const Opcode *opcode = opcode_of(decoder->statement);
    opcode->decode(decoder, opcode_take_name(decoder, opcode));
    emit_widenings(decoder);
    if (decoder->part_count)
        decoder_lacks_instruction(decoder);
    if (decoder->lacking) {
        // It takes the place of the statement's first instruction, so the others never run.
        emit(decoder, (Insn){.run = op_unsupported, .role = ROLE_LEAVE, .message = decoder->lacking});
        decoder->program->code[before] = decoder->program->code[decoder->program->insn_count - 1];
    }
}

static void begin_basic_block(Decoder *decoder, const FlowBlock *block, int position) {
    static const PtxStatement nowhere = {.opcode = ""};
    SimProgram *program = decoder->program;
    const PtxFunction *function = decoder->function->ptx;
    int number = program->basic_block_count, base = number - position;
    *ARENA_PUSH(decoder->arena, program->basic_blocks, program->basic_block_count) =
        (BasicBlock){function,
                     block->first,
                     block->end,
                     block->taken == FLOW_NONE ? FLOW_NONE : base + block->taken,
                     block->next == FLOW_NONE ? FLOW_NONE : base + block->next,
                     (uint32_t)program->insn_count};
    if (block->first < block->end)
        decoder->statement = &function->statements[block->first];
    else if (!decoder->statement)
        decoder->statement = &nowhere;
    decoder->guard = ROW_TRUE;
    decoder->guard_flip = 0;
    emit(decoder, (Insn){.run = op_basic_block, .role = ROLE_NONE, .site = (uint32_t)number});
}

// Until all blocks are placed, a branch's `jump` is the position of its target in the flow.
static void decode_block(Decoder *decoder, const FlowBlock *block, int position) {
    static const PtxStatement implicit_return = {.opcode = "ret"};
    const PtxFunction *function = decoder->function->ptx;
    begin_basic_block(decoder, block, position);
    for (int i = block->first; i < block->end; i++) {
        begin_statement(decoder, &function->statements[i]);
        if (i == block->end - 1 && block->taken != FLOW_NONE)
            emit(decoder, (Insn){.run = op_branch, .role = ROLE_BRANCH, .jump = block->taken});
        else
            decode_statement(decoder);
    }
    if (block->first == function->statement_count) {
        begin_statement(decoder, &implicit_return);
        decode_statement(decoder);
    } else if (block->next != FLOW_NONE && block->next != position + 1) {
        decoder->guard = ROW_TRUE;
        decoder->guard_flip = 0;
        emit(decoder, (Insn){.run = op_branch, .role = ROLE_BRANCH, .jump = block->next});
    }
}

static bool lay_out_frame(Decoder *decoder, Error *error) {
    SimFunction *function = decoder->function;
    const PtxFunction *ptx = function->ptx;
    uint64_t frame = 0, parameters = 0;
    function->slots = ARENA_NEW(decoder->arena, Slot, ptx->variable_count);
    for (int i = 0; i < ptx->variable_count; i++) {
        const PtxVariable *variable = ptx->variables[i];
        uint64_t *end = ptx->is_kernel && i < ptx->parameter_count ? &parameters : &frame;
        if (variable->space != PTX_LOCAL && variable->space != PTX_PARAM)
            continue;
        function->slots[i] = (Slot){(uint32_t)ROUND_UP(*end, variable->align), (uint32_t)variable->size};
        *end = function->slots[i].offset + variable->size;
        if (*end > LARGEST_FRAME)
            return FAIL_FINDING(error, MESSAGE_TOO_MUCH_LOCAL_MEMORY,
                                "%s needs more local memory than the limit of 512 KiB a thread", ptx->name);
    }
    function->frame_size = (uint32_t)ROUND_UP(frame + !ptx->is_kernel, FRAME_ALIGN);
    if (decoder->module->assembler_report)
        function->gpu_frame_size = frame_in_report(decoder->module->assembler_report, ptx->name);
    if (ptx->is_kernel)
        decoder->program->parameter_bytes = (uint32_t)parameters;
    else
        decoder->program->callee_frame_bytes += function->frame_size;
    return true;
}

static bool decode_function(Decoder *decoder, SimFunction *function, Error *error) {
    SimProgram *program = decoder->program;
    decoder->function = function;
    if (!ptx_parse_body(&decoder->module->ptx, function->ptx, error) || !lay_out_frame(decoder, error))
        return false;
    decoder->register_rows = ARENA_NEW(&decoder->scratch, uint32_t, function->ptx->register_count);
    local_arrays_find(decoder);
    function->entry = (uint32_t)program->insn_count;
    Flow flow = flow_order(&decoder->scratch, function->ptx);
    fusions_find(decoder, &flow);
    int *starts = ARENA_NEW(&decoder->scratch, int, flow.count);
    for (int position = 0; position < flow.count; position++) {
        starts[position] = program->insn_count;
        decode_block(decoder, &flow.blocks[position], position);
    }
    for (int i = (int)function->entry; i < program->insn_count; i++) {
        Insn *insn = &program->code[i];
        if (insn->run == op_branch) {
            insn->jump = starts[insn->jump] - i;
            insn->run = insn->jump > 0 ? op_branch : op_loop;
        }
    }
    return true;
}

// Where the dynamic shared memory begins is known only at the end. A kernel whose code depends on it is decoded again.
static bool decode_all(SimModule *module, PtxFunction *kernel, uint32_t dynamic_offset, SimProgram *program,
                       Error *error) {
    *program = (SimProgram){.module = module, .row_bytes = FIRST_FREE_ROW, .dynamic_shared_offset = dynamic_offset};
    Decoder decoder = {.module = module, .program = program, .arena = &program->arena, .next_predicate = ROW_CARRY + 4};
    program->functions = ARENA_NEW(decoder.arena, SimFunction *, module->ptx.function_count);
    program->kernel = decoder_reach(&decoder, kernel);
    bool ok = true;
    for (int i = 0; ok && i < decoder.queue_count; i++)
        ok = decode_function(&decoder, decoder.queue[i], error);
    if (ok) {
        program->code = memcpy(ARENA_NEW(decoder.arena, Insn, program->insn_count), program->code,
                               (size_t)program->insn_count * sizeof(Insn));
        program_find_shortcuts(program);
    }
    uint64_t align = decoder.dynamic_align > DYNAMIC_SHARED_ALIGN ? decoder.dynamic_align : DYNAMIC_SHARED_ALIGN;
    uint32_t offset = program->dynamic_shared_offset = (uint32_t)ROUND_UP(decoder.shared_end, align);
    arena_free(&decoder.scratch);
    if (!ok || !decoder.dynamic_align || offset == dynamic_offset || dynamic_offset)
        return ok;
    arena_free(&program->arena);
    return decode_all(module, kernel, offset, program, error);
}

bool program_decode(SimModule *module, PtxFunction *kernel, SimProgram *program, Error *error) {
    return decode_all(module, kernel, 0, program, error);
}
