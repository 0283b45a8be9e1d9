#include "sanitizer/joins.h"

#include "base/file.h"
#include "ptx/flow.h"
#include "sim/operands.h"

enum { LARGEST_SOURCE = 1 << 20 };

typedef struct {
    int *parent, *marks;
    int root, stamp;
} Tree;

static int common_ancestor(Tree *tree, int a, int b) {
    for (tree->stamp++; a != tree->root; a = tree->parent[a]) {
        if (a == b)
            return a;
        tree->marks[a] = tree->stamp;
    }
    while (b != tree->root && tree->marks[b] != tree->stamp)
        b = tree->parent[b];
    return b;
}

// `to` can be reached from `from`, so only what is on every way to both can dominate it.
static bool relax(Tree *tree, int from, int to) {
    int before = tree->parent[to];
    if (tree->parent[from] != FLOW_NONE)
        tree->parent[to] = before == FLOW_NONE ? from : common_ancestor(tree, from, before);
    return tree->parent[to] != before;
}

static int *dominators(Joins *joins, bool backwards) {
    const BasicBlock *basic_blocks = joins->program->basic_blocks;
    int count = joins->program->basic_block_count;
    Tree tree = {ARENA_NEW(&joins->arena, int, count + 1), ARENA_NEW(&joins->arena, int, count + 1), count, 0};
    for (int i = 0; i < count; i++) {
        bool is_first = i == 0 || basic_blocks[i].function != basic_blocks[i - 1].function;
        bool is_last = basic_blocks[i].taken == FLOW_NONE && basic_blocks[i].next == FLOW_NONE;
        tree.parent[i] = (backwards ? is_last : is_first) ? count : FLOW_NONE;
    }
    tree.parent[count] = count;
    for (bool changed = true; changed;) {
        changed = false;
        for (int step = 0; step < 2 * count; step++) {
            int i = backwards ? count - 1 - step / 2 : step / 2,
                next = step % 2 ? basic_blocks[i].taken : basic_blocks[i].next;
            if (next != FLOW_NONE)
                changed |= backwards ? relax(&tree, next, i) : relax(&tree, i, next);
        }
    }
    return tree.parent;
}

// The compiler merges `if (i >= n) { out[i] = 0; return; }` with the function's last store, and then only the source
// tells that from code that all threads share. True also if there is no telling.
static bool may_return_early(Joins *joins, const PtxFunction *function) {
    const PtxStatement *first = function->statements;
    if (!first->file || first->file[0] != '/')
        return true;
    int last = first->line;
    for (const PtxStatement *other = first; other < first + function->statement_count; other++)
        if (other->line > last && other->file && text_is(other->file, first->file))
            last = other->line;
    if (!joins->path || !text_is(joins->path, first->file)) {
        joins->path = first->file;
        if (!file_read(&joins->arena, joins->path, LARGEST_SOURCE, &joins->source, NULL, &(Error){0}))
            joins->source = NULL;
    }
    const char *line = joins->source;
    for (int number = 1; line; number++) {
        const char *end = strchrnul(line, '\n');
        if (number >= first->line && memmem(line, (size_t)(end - line), "return", strlen("return")))
            return true;
        if (number == last)
            return false;
        line = *end ? end + 1 : NULL;
    }
    return true;
}

static bool has_work(Joins *joins, int number) {
    const SimProgram *program = joins->program;
    uint32_t end = number + 1 < program->basic_block_count ? program->basic_blocks[number + 1].entry
                                                           : (uint32_t)program->insn_count;
    for (const Insn *insn = program->code + program->basic_blocks[number].entry; insn < program->code + end; insn++)
        if ((insn->role == ROLE_BRANCH && insn->guard != ROW_TRUE) || insn->role == ROLE_BARRIER ||
            insn->role == ROLE_EXCHANGE || (insn_accesses(insn) && insn->space == PTX_SHARED) ||
            ((insn->role == ROLE_STORE || insn->role == ROLE_ATOMIC) && insn->space != PTX_LOCAL &&
             !insn->source->in_library && !may_return_early(joins, program->basic_blocks[number].function)))
            return true;
    return false;
}

static void work_out(Joins *joins) {
    const BasicBlock *basic_blocks = joins->program->basic_blocks;
    int count = joins->program->basic_block_count;
    joins->dominator = dominators(joins, false);
    joins->post_dominator = dominators(joins, true);
    joins->loop_head = ARENA_NEW(&joins->arena, int, count);
    joins->loop_end = ARENA_NEW(&joins->arena, int, count);
    joins->goes_on = ARENA_NEW(&joins->arena, bool, count);
    for (int i = 0; i < count; i++)
        joins->loop_head[i] = joins->loop_end[i] = FLOW_NONE;
    // A loop's basic blocks stand together, so going backwards an inner loop comes after its outer one.
    for (int i = count - 1; i >= 0; i--) {
        const int successors[] = {basic_blocks[i].taken, basic_blocks[i].next};
        joins->goes_on[i] = has_work(joins, i);
        for (size_t way = 0; way < COUNT_OF(successors); way++) {
            int next = successors[way];
            joins->goes_on[i] |= next != FLOW_NONE && (next <= i || joins->goes_on[next]);
            for (int inside = next; next != FLOW_NONE && inside <= i; inside++) {
                joins->loop_head[inside] = next;
                joins->loop_end[inside] = i;
            }
        }
    }
}

static bool dominates(const Joins *joins, int above, int below) {
    while (below != above && below != FLOW_NONE && below != joins->program->basic_block_count)
        below = joins->dominator[below];
    return below == above;
}

static int basic_block_of(const SimProgram *program, const Insn *insn) {
    int low = 0, high = program->basic_block_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(program->code + program->basic_blocks[middle].entry <= insn ? &low : &high) = middle;
    }
    return low;
}

JoinList joins_of(Joins *joins, const Insn *insn) {
    if (!joins->dominator)
        work_out(joins);
    const SimProgram *program = joins->program;
    JoinList list = {0};
    int own = basic_block_of(program, insn), last = own;
    for (int i = joins->post_dominator[own]; i != FLOW_NONE && i != program->basic_block_count;
         i = joins->post_dominator[i]) {
        // Threads may go round another loop any number of times. And one that is entered only by way of the last one
        // has nothing new to tell.
        bool in_other_loop =
            joins->loop_head[i] != FLOW_NONE && (own < joins->loop_head[i] || own > joins->loop_end[i]);
        // What comes only after the instruction can still be reached early, by leaving its loop in an earlier round.
        bool after_loop = joins->loop_head[last] != FLOW_NONE && joins->loop_head[i] != joins->loop_head[last];
        if (in_other_loop || !joins->goes_on[i] || program->basic_blocks[i].first == program->basic_blocks[i].end ||
            (!after_loop && dominates(joins, own, i)) || dominates(joins, i, own) ||
            (joins->loop_head[i] == joins->loop_head[last] && dominates(joins, last, i)))
            continue;
        *ARENA_PUSH(&joins->arena, list.basic_blocks, list.count) = last = i;
    }
    return list;
}

void joins_free(Joins *joins) {
    arena_free(&joins->arena);
}
