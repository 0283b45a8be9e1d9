// The figures are an H100's, from the chains of unit_probes.cu and latency_probes.cu in bench/model.
#include "profiler/costs.h"
#include "sim/opcodes.h"

#include <stdlib.h>

typedef struct {
    const char *names;
    const char *with; // something else that the opcode must hold
    Cost cost;
} Rule;

// The first that fits counts. Most copies and parameters, and many shifts, end up as operands of other
// instructions.
// clang-format off
static const Rule rules[] = {
    // names                          with       latency  issue fp32 fp64 special l1  logic tensor
    {"mov cvta ld.param st.param",     "",        {0,     {0.15, 0,   0,   0,      0,  0, 0}}},
    {"ldmatrix wmma.load",            ".shared", {33,    {1,    0,   0,   0,      0,  0, 0}}},
    {"wmma.load",                     "",        {50,    {8,    0,   0,   0,      0,  0, 0}}},
    {"stmatrix wmma.store",           "",        {4,     {4,    0,   0,   0,      0,  0, 0}}},
    {"cp.async.bulk",                 "",        {20,    {8,    0,   0,   0,      0,  0, 0}}},
    {"cp.async wgmma",                "",        {4,     {1,    0,   0,   0,      0,  0, 0}}},
    {"mbarrier",                      "",        {30,    {2,    0,   0,   0,      1,  0, 0}}},
    {"barrier.cluster",               "",        {100,   {2,    0,   0,   0,      0,  0, 0}}},
    {"fence.proxy fence.mbarrier_init", "",      {10,    {1,    0,   0,   0,      0,  0, 0}}},
    {"ld.const",                      "",        {10,    {0.5,  0,   0,   0,      0,  0, 0}}},
    {"ld atom",                       ".shared", {29,    {1,    0,   0,   0,      0,  0, 0}}},
    {"ld ldu atom",                   "",        {36,    {1,    0,   0,   0,      0,  0, 0}}},
    {"tex tld4 suld",                 "",        {115,   {1,    0,   0,   0,      0,  0, 0}}},
    {"st red sust",                   "",        {4,     {1,    0,   0,   0,      0,  0, 0}}},
    {"bra",                           "",        {14,    {1,    0,   0,   0,      0,  0, 0}}},
    {"ret exit",                      "",        {8,     {1,    0,   0,   0,      0,  0, 0}}},
    {"call brx",                      "",        {50,    {6,    0,   0,   0,      0,  0, 0}}},
    {"bar.warp",                      "",        {4,     {1,    0,   0,   0,      0,  0, 0}}},
    {"bar barrier",                   "",        {10,    {1,    0,   0,   0,      2,  0, 0}}},
    {"membar fence",                  ".cta",    {30,    {1,    0,   0,   0,      0,  0, 0}}},
    {"membar fence",                  "",        {500,   {3,    0,   0,   0,      0,  0, 0}}},
    {"shfl redux movmatrix",                        "",        {25,    {1,    0,   0,   0,      1,  0, 0}}},
    {"vote activemask",               "",        {13,    {2,    0,   0,   0,      0,  0, 0}}},
    {"match",                         "",        {40,    {16,   0,   0,   0,      0,  0, 0}}},
    {"rcp rsqrt",                      ".f64",    {70,    {13,   0,   5,   8,      0,  3, 0}}},
    {"div",                            ".f64",    {120,   {18,   0,   8,   8,      0,  4, 0}}},
    {"sqrt",                           ".f64",    {90,    {18,   0,   8,   8,      0,  4, 0}}},
    {"div",                            ".rn.",    {57,    {11,   5,   0,   16,     0,  0, 0}}},
    {"sqrt rcp",                       ".rn.",    {56,    {11,   4,   0,   8,      0,  4, 0}}},
    {"sqrt rcp rsqrt ex2 lg2",         ".ftz",    {19,    {1,    0,   0,   8,      0,  0, 0}}},
    {"sqrt rcp rsqrt ex2 lg2",         ".f32",    {38,    {4,    2,   0,   8,      0,  2, 0}}},
    {"div sqrt rcp rsqrt",             ".f",      {21,    {2,    1,   0,   8,      0,  0, 0}}},
    {"sin cos ex2 lg2 tanh",           "",        {21,    {2,    1,   0,   8,      0,  0, 0}}},
    {"div rem",                       "64",      {290,   {115,  0,   0,   24,     0,  0, 0}}},
    {"div rem",                        "",        {120,   {24,   0,   0,   24,     0,  22, 0}}},
    {"cvt.sat.f32.f32",                "",        {0,     {0,    0,   0,   0,      0,  0, 0}}},
    {"cvt",                            ".f64",    {18,    {1,    0,   0,   8,      0,  0, 0}}},
    {"cvt",                           "i.",      {18,    {1,    0,   0,   8,      0,  0, 0}}},
    {"cvt",                            ".f",      {6,     {1,    0,   0,   0,      0,  2, 0}}},
    {"cvt",                           "",        {2,     {0.5,  0,   0,   0,      0,  0, 0}}},
    {"popc clz bfind brev",           "",        {16,    {1,    0,   0,   8,      0,  0, 0}}},
    {"abs neg",                        ".f",      {0,     {0.1,  0,   0,   0,      0,  0, 0}}},
    {"and or xor not",                 ".pred",   {2,     {0.4,  0,   0,   0,      0,  0.8, 0}}},
    {"add sub mul fma mad setp min max", ".f64", {8,     {1,    0,   1,   0,      0,  0, 0}}},
    {"add sub mul fma mad",           ".f",      {4,     {1,    1,   0,   0,      0,  0, 0}}},
    {"mul.wide",                      "",        {2,     {1,    0,   0,   0,      0,  0, 0}}},
    {"mul mad",                       "64",      {12,    {6,    0,   0,   0,      0,  0, 0}}},
    {"mul mad",                        "",        {4,     {1.5,  0,   0,   0,      0,  0, 0}}},
    {"add sub",                        "64",      {4,     {1,    0,   0,   0,      0,  1.5, 0}}},
    {"add sub",                        "",        {4,     {0.9,  0,   0,   0,      0,  0.7, 0}}},
    {"setp",                           "64",      {10,    {2,    0,   0,   0,      0,  4, 0}}},
    {"setp",                           "",        {8,     {1,    0,   0,   0,      0,  2, 0}}},
    {"shl",                            "",        {3,     {0.5,  0,   0,   0,      0,  0.5, 0}}},
};
// clang-format on

static const Cost NARROW = {5, {.issue = 1, .logic = 2}}, WIDE = {6, {.issue = 2, .logic = 4}};
static const Cost THREAD_INDEX = {20, {.issue = 1}}, COUNTED = {5, {.issue = 1}};
static const Cost INDIRECT_CALL = {100, {.issue = 32}};
static const Cost DIVISION_AGAIN = {60, {.issue = 13, .special = 4, .logic = 14}};

// A division begins with the divisor's reciprocal, which is worked out once for a parameter or a size of the launch.
static bool divides_again(const PtxStatement *statement, const Value *values) {
    if (!statement_is(statement, "div.u32 div.s32 rem.u32 rem.s32") || statement->operand_count != 3 ||
        statement->operands[2].kind != PTX_REG)
        return false;
    const Value *divisor = &values[statement->operands[2].number];
    return divisor->definitions == 1 && statement_is(divisor->definition, "ld.param mov");
}

// An instruction has room for half of a double. Each other constant of a library function takes two to make.
static int wide_constants(const PtxStatement *statement, const Value *values) {
    int count = 0;
    for (int i = 1; i < statement->operand_count && statement_is(statement, "add mul fma"); i++) {
        const Value *value = statement->operands[i].kind == PTX_REG ? &values[statement->operands[i].number] : NULL;
        if (value && value->definitions == 1 && statement_is(value->definition, "mov.f64") &&
            value->definition->operand_count == 2)
            count +=
                value->definition->operands[1].kind == PTX_DOUBLE && (uint32_t)value->definition->operands[1].value;
    }
    return count;
}

// A product becomes part of the sums that take it.
static bool is_fused(const PtxStatement *statement, const Value *values) {
    if (!statement_is(statement, "mul.f32 mul.f64") || statement->operands[0].kind != PTX_REG)
        return false;
    const Value *product = &values[statement->operands[0].number];
    return product->definitions == 1 && product->only_summed;
}

// A condition that is only counted becomes the predicate of an addition.
static bool is_counted(const PtxStatement *statement, const Value *values) {
    int64_t yes = 0, no = 0;
    return statement_is(statement, "selp") && statement->operand_count == 4 &&
           values_constant(values, &statement->operands[1], &yes) &&
           values_constant(values, &statement->operands[2], &no) && yes == 1 && no == 0;
}

static bool reads_index(const PtxStatement *statement) {
    const PtxOperand *from = statement->operand_count == 2 ? &statement->operands[1] : NULL;
    return from && from->kind == PTX_NAME && (text_starts(from->name, "%tid") || text_starts(from->name, "%ctaid"));
}

// Of one warp.
static double product_operations(const PtxStatement *statement) {
    const char *at = statement->opcode;
    while ((at = strstr(at + 1, ".m")) && (at[2] < '0' || at[2] > '9'))
        ;
    double operations = statement_is(statement, "wgmma") ? 0.5 : 2;
    for (int i = 0; at && i < 3 && at[!i]; i++)
        operations *= (double)strtol(at + 1 + !i, (char **)&at, 10);
    return operations;
}

// Only wgmma reaches the full rate of an H100's tensor cores. A product's result comes some cycles after the core is
// free for the next, unless that is a wgmma too, which adds to the same registers without a pause.
static Cost product_cost(const PtxStatement *statement, const DeviceFacts *facts) {
    static const double WARP_LEVEL_SHARE = 0.62, RESULT_CYCLES = 18, HMMA_OPERATIONS = 4096;
    const char *opcode = statement->opcode;
    bool is_warpgroup = statement_is(statement, "wgmma"), is_hopper = facts->major == 9;
    bool is_fp8 = strstr(opcode, "e4m3") || strstr(opcode, "e5m2");
    double weight = strstr(opcode, ".f64")                                                         ? 10
                    : strstr(opcode, ".tf32")                                                      ? 2
                    : text_ends(opcode, "8") || strstr(opcode, "8.s32") || strstr(opcode, "4.s32") ? 0.5
                    : is_fp8 && (is_warpgroup || !is_hopper)                                       ? 0.5
                                                                                                   : 1;
    double operations = product_operations(statement) * weight;
    double load = operations / (is_hopper && !is_warpgroup ? WARP_LEVEL_SHARE : 1);
    double cycles = load / (tensor_flops_per_cycle(facts) / 4.0);
    return (Cost){(int)(cycles + (is_warpgroup ? 0 : RESULT_CYCLES)),
                  {.issue = is_warpgroup ? 4 : operations / HMMA_OPERATIONS, .tensor = load}};
}

Cost cost_of(const PtxStatement *statement, const Value *values, const DeviceFacts *facts) {
    if (opcode_has(statement, OPCODE_MULTIPLIES))
        return product_cost(statement, facts);
    for (int i = 0; i < statement->operand_count && statement_is(statement, "call"); i++)
        if (statement->operands[i].kind == PTX_REG)
            return INDIRECT_CALL;
    if (divides_again(statement, values))
        return DIVISION_AGAIN;
    if (is_fused(statement, values))
        return (Cost){0};
    if (is_counted(statement, values))
        return COUNTED;
    if (reads_index(statement))
        return THREAD_INDEX;
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (statement_is(statement, rule->names) && strstr(statement->opcode, rule->with)) {
            Cost cost = rule->cost;
            cost.load.issue += 2 * wide_constants(statement, values);
            return cost;
        }
    }
    return strstr(statement->opcode, "64") ? WIDE : NARROW;
}

int flops_of(const PtxStatement *statement) {
    const char *opcode = statement->opcode;
    if (!strstr(opcode, "f16") && !strstr(opcode, ".f32") && !strstr(opcode, ".f64"))
        return 0;
    if (opcode_has(statement, OPCODE_MULTIPLIES))
        return (int)(product_operations(statement) / WARP_SIZE);
    int each = statement_is(statement, "fma mad") ? 2
               : statement_is(statement, "atom red")
                   ? strstr(opcode, ".add") != NULL
                   : statement_is(statement, "add sub mul div rcp sqrt rsqrt sin cos ex2 lg2 tanh");
    return strstr(opcode, "x2") ? 2 * each : each;
}
