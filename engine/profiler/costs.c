// The figures are an H100's, from the chains of bench/model/unit_probes.cu.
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
    {"mov cvta ld.param st.param",    "",        {0,     {0.25, 0,   0,   0,      0,  0, 0}}},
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
    {"bra",                           "",        {10,    {1,    0,   0,   0,      0,  0, 0}}},
    {"ret exit",                      "",        {8,     {1,    0,   0,   0,      0,  0, 0}}},
    {"call brx",                      "",        {50,    {6,    0,   0,   0,      0,  0, 0}}},
    {"bar.warp",                      "",        {4,     {1,    0,   0,   0,      0,  0, 0}}},
    {"bar barrier",                   "",        {10,    {1,    0,   0,   0,      2,  0, 0}}},
    {"membar fence",                  ".cta",    {30,    {1,    0,   0,   0,      0,  0, 0}}},
    {"membar fence",                  "",        {500,   {3,    0,   0,   0,      0,  0, 0}}},
    {"shfl redux movmatrix",                        "",        {25,    {1,    0,   0,   0,      1,  0, 0}}},
    {"vote activemask",               "",        {13,    {2,    0,   0,   0,      0,  0, 0}}},
    {"match",                         "",        {40,    {16,   0,   0,   0,      0,  0, 0}}},
    {"div rcp",                       ".f64",    {120,   {27,   0,   8,   8,      0,  0, 0}}},
    {"sqrt rsqrt",                    ".f64",    {90,    {28,   0,   8,   8,      0,  0, 0}}},
    {"div",                           ".rn.",    {57,    {17,   5,   0,   8,      0,  0, 0}}},
    {"sqrt rcp",                      ".rn.",    {56,    {12,   4,   0,   8,      0,  0, 0}}},
    {"div sqrt rcp rsqrt",             ".f",      {21,    {2,    1,   0,   8,      0,  0, 0}}},
    {"sin cos ex2 lg2 tanh",           "",        {21,    {2,    1,   0,   8,      0,  0, 0}}},
    {"div rem",                       "64",      {290,   {115,  0,   0,   24,     0,  0, 0}}},
    {"div rem",                        "",        {120,   {24,   0,   0,   24,     0,  22, 0}}},
    {"cvt",                           ".f64",    {20,    {1,    0,   1,   8,      0,  0, 0}}},
    {"cvt",                           "i.",      {18,    {1,    0,   0,   8,      0,  0, 0}}},
    {"cvt",                           ".f",      {6,     {2,    0,   0,   0,      0,  0, 0}}},
    {"cvt",                           "",        {2,     {0.5,  0,   0,   0,      0,  0, 0}}},
    {"popc clz bfind brev",           "",        {16,    {1,    0,   0,   8,      0,  0, 0}}},
    {"abs neg",                       ".f",      {0,     {0.25, 0,   0,   0,      0,  0, 0}}},
    {"add sub mul fma mad setp min max", ".f64", {8,     {1,    0,   1,   0,      0,  0, 0}}},
    {"add sub mul fma mad",           ".f",      {4,     {1,    1,   0,   0,      0,  0, 0}}},
    {"mul.wide",                      "",        {2,     {1,    0,   0,   0,      0,  0, 0}}},
    {"mul mad",                       "64",      {12,    {6,    0,   0,   0,      0,  0, 0}}},
    {"mul mad",                        "",        {4,     {1.5,  0,   0,   0,      0,  0, 0}}},
    {"add sub",                        "64",      {4,     {1,    0,   0,   0,      0,  1.5, 0}}},
    {"add sub",                        "",        {4,     {1,    0,   0,   0,      0,  1, 0}}},
    {"setp",                           "64",      {10,    {2,    0,   0,   0,      0,  4, 0}}},
    {"setp",                           "",        {8,     {1,    0,   0,   0,      0,  2, 0}}},
    {"shl",                            "",        {3,     {0.5,  0,   0,   0,      0,  0.5, 0}}},
};
// clang-format on

static const Cost NARROW = {5, {.issue = 1, .logic = 2}}, WIDE = {6, {.issue = 2, .logic = 4}};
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
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (statement_is(statement, rule->names) && strstr(statement->opcode, rule->with))
            return rule->cost;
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
