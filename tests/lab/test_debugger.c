// cudalab debug with -x.
#include "base/json.h"
#include "tests/support/shell.h"

#include <stdlib.h>

#define PROGRAM "\"$ROOT/tests/fixtures/own/debugged.cu\""
#define ORDERS "\"$ROOT/tests/fixtures/own/debugged_orders.cu\""
#define TYPES "\"$ROOT/tests/fixtures/own/debugged_types.cu\""
#define VALUES "\"$ROOT/tests/fixtures/own/debugged_values.cu\""
#define GROUPS "\"$ROOT/tests/fixtures/own/debugged_groups.cu\""
#define TROUBLE "\"$ROOT/tests/fixtures/own/debugged_trouble.cu\""

// The commands have ";" between them. Yields the list of replies.
static json_t *debug(const char *target, const char *commands, const char *more) {
    const char *orders = "";
    for (char *rest = arena_string(shell_arena(), commands); rest;)
        orders = arena_format(shell_arena(), "%s -x '%s'", orders, strsep(&rest, ";"));
    shell_write("debug.sh",
                arena_format(shell_arena(), "cudalab debug %s --backend sim --json %s %s", target, orders, more));
    Ran ran = shell("sh debug.sh | sed '1s/^/[/; $!s/$/,/; $s/$/]/'");
    if (!ran.json)
        fail_msg("%s%s", ran.out, ran.err);
    return ran.json;
}

// Each case is a command, and what its reply has in compact JSON.
static void expect(const char *target, const char *const cases[][2], size_t count, const char *more) {
    const char *commands = cases[0][0];
    for (size_t i = 1; i < count; i++)
        commands = arena_format(shell_arena(), "%s;%s", commands, cases[i][0]);
    const json_t *replies = debug(target, commands, more);
    assert_int_equal(json_array_size(replies), count);
    for (size_t i = 0; i < count; i++) {
        char text[4096] = "";
        json_dumpb(json_array_get(replies, i), text, sizeof text - 1, JSON_COMPACT | JSON_REAL_PRECISION(9));
        if (!strstr(text, cases[i][1]))
            fail_msg("command %zu, %s: %s lacks %s", i + 1, cases[i][0], text, cases[i][1]);
    }
}

static void variables_have_their_names_and_types(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"print q", "\"line\":15,\"thread\":[0,0,0],\"block\":[0,0,0],\"value\":{\"x\":0.5,\"id\":[1,2]}"},
        {"thread 5 block 2", "\"line\":15,\"thread\":[5,0,0],\"block\":[2,0,0]"},
        {"break 21 if j == 2", "Breakpoint 1"},
        {"continue", "\"line\":21"},
        {"print sum", "\"value\":52.0"},
        {"print tile[j][3] * 2 + p.x", "\"value\":71.5"},
        {"print p.id[0] - blockIdx.x * blockDim.x == threadIdx.x && *(in + i) > 4.5f", "\"value\":1"},
        {"print -7 / 2 + (threadIdx.x - 6 > 0) + (int)2.9 + (0 && in[999])", "\"value\":0"},
        {"step", "\"line\":6"},
        {"where", "[{\"function\":\"twice<float>\",\"line\":6},{\"function\":\"k\",\"line\":21}]"},
        {"finish", "\"line\":20"},
        {"finish", "in no call"},
        {"line 10", "\"line\":10"},
        {"where", "[{\"function\":\"shifted\",\"line\":10},{\"function\":\"k\",\"line\":27}]"},
        {"print p.id[0] + v * gain", "\"value\":385.0"},
        {"lanes v", "\"values\":[null,102.0,null,114.0,"},
        {"line 28", "\"line\":28"},
        {"print tile[1][2]@3", "\"value\":[18.0,19.0,20.0]"},
        {"line 21 round 2", "\"line\":21"},
        {"print j", "\"value\":1"},
        {"line 28", "\"line\":28"},
        {"lanes sum", "\"values\":[96.0,207.0,108.0,"},
    };
    expect(PROGRAM, cases, COUNT_OF(cases), "");
}

static void expressions_are_those_of_cuda(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"thread 7 line 23", "\"line\":23"},
        {"print body", "{\"x\":7.0,\"y\":0.5,\"flag\":7,\"kind\":17,\"tag\":[-3,4]}"},
        {"print (bodies + 3)->x + (&body)->y", ":3.5}"},
        {"print &bodies[5] - bodies", ":5}"},
        {"print &i", "does not say where i lies"},
        {"print 1000 * level + 100 * ::level + 10 * own + hidden", ":2134}"},
        {"print mode == Mode::Multiply ? outer::level : bodies[99].x", ":2}"},
        {"print i < 3 ? 1 : i < 9 ? 2 : 3", ":2}"},
        {"print (i ? 1 : 2.5) / 2 + (!i ? body.y : i) / 2", ":4.0}"},
        {"print i ? 1", "ends too soon"},
        {"print threadIdx", "{\"x\":7,\"y\":0,\"z\":0}"},
        {"step", "\"line\":22"},
        {"print value * i", ":14.0}"},
    };
    expect(TYPES, cases, COUNT_OF(cases), "");
    const char *out =
        shell("cudalab debug " TYPES " --backend sim --json -x 'line 23' -x 'lanes before' -x 'print 0.1 + 0.2'").out;
    assert_has(out, "[18446744073709551608, 18446744073709551609,");
    assert_has(out, " 0.30000000000000004}");
}

// The next number in a value as cuda-gdb or JSON has it, or NULL.
static const char *next_number(char **rest) {
    for (char *word = NULL, *end = NULL; (word = strsep(rest, " ,{}[]\":"));) {
        if (text_is(word, "true") || text_is(word, "false"))
            return word[0] == 't' ? "1" : "0";
        if (word[0] && ((void)strtod(word, &end), !*end))
            return word;
    }
    return NULL;
}

// cuda-gdb prints a float with 9 digits and a double with 17, and the debugger with as few as tell it from others.
static bool is_same_number(const char *own, const char *recorded) {
    if (!strpbrk(own, ".en"))
        return text_is(own, recorded);
    return text_is(arena_format(shell_arena(), "%.17g", strtod(own, NULL)), recorded) ||
           text_is(arena_format(shell_arena(), "%.9g", strtof(own, NULL)), recorded);
}

static bool is_same_value(const char *reply, const char *recorded) {
    const char *value = strstr(reply, "\"value\":"), *own = NULL, *other = NULL;
    char *owns = arena_string(shell_arena(), value ? value : ""), *others = arena_string(shell_arena(), recorded);
    do {
        own = next_number(&owns);
        other = next_number(&others);
    } while (own && other && is_same_number(own, other));
    return value && !own && !other;
}

enum {
    COLUMN_FILE,
    COLUMN_ARGUMENT,
    COLUMN_BLOCK,
    COLUMN_THREAD,
    COLUMN_LINE,
    COLUMN_CONDITION,
    COLUMN_EXPRESSION,
    COLUMN_VALUE,
    COLUMNS
};

typedef struct {
    const char *cells[COLUMNS];
} Printed;

static bool agree_before(const Printed *a, const Printed *b, int column) {
    while (column && text_is(a->cells[column - 1], b->cells[column - 1]))
        column--;
    return !column;
}

// They are of one thread, in the order in which it comes to their lines.
static void expect_printed(const Printed *first, const Printed *end) {
    const char *orders =
        arena_format(shell_arena(), "-x 'thread %s block %s'", first->cells[COLUMN_THREAD], first->cells[COLUMN_BLOCK]);
    for (const Printed *row = first; row < end; row++) {
        const char *const *cells = row->cells;
        if (row == first || !agree_before(row, row - 1, COLUMN_EXPRESSION))
            orders = arena_format(shell_arena(), "%s -x delete -x 'break %s if %s' -x continue", orders,
                                  cells[COLUMN_LINE], cells[COLUMN_CONDITION]);
        orders = arena_format(shell_arena(), "%s -x 'print %s'", orders, cells[COLUMN_EXPRESSION]);
    }
    shell_write("debug.sh", arena_format(shell_arena(),
                                         "cudalab debug \"$ROOT/tests/fixtures/own/%s\" --backend sim --json %s -- %s",
                                         first->cells[COLUMN_FILE], orders, first->cells[COLUMN_ARGUMENT]));
    const Ran ran = shell("sh debug.sh | grep '\"value\":' | sed 's/, \"note\":.*//'");
    char *replies = arena_string(shell_arena(), ran.out);
    for (const Printed *row = first; row < end; row++) {
        const char *const *cells = row->cells, *reply = replies ? strsep(&replies, "\n") : "",
                          *value = cells[COLUMN_VALUE];
        // cuda-gdb has an enumerator's symbol. And in `k % 2 ? 8 : given` it takes the result for the argument, which
        // is 6.
        value = text_is(value, "_ZN4Mode8MultiplyE")                                              ? "1"
                : text_is(cells[COLUMN_EXPRESSION], "given") && text_is(cells[COLUMN_LINE], "88") ? "6"
                                                                                                  : value;
        if (!is_same_value(reply, value))
            fail_msg("%s:%s, %s: cuda-gdb has %s, and the debugger %s%s", cells[COLUMN_FILE], cells[COLUMN_LINE],
                     cells[COLUMN_EXPRESSION], value, reply, ran.err);
    }
}

// The table comes from bench/record-cuda-gdb.sh.
static void values_are_those_of_cuda_gdb(void **state) {
    (void)state;
    char *rest = arena_string(shell_arena(), shell("sed 1d \"$ROOT/tests/fixtures/recorded/cuda_gdb.tsv\"").out);
    Printed *rows = NULL;
    int count = 0;
    while (rest && *rest) {
        Printed *row = ARENA_PUSH(shell_arena(), rows, count);
        for (int column = 0; column < COLUMNS; column++)
            row->cells[column] = strsep(&rest, "\t\n");
    }
    assert_true(count > 130);
    for (int first = 0, end = 1; end <= count; end++)
        if (end == count || !agree_before(&rows[first], &rows[end], COLUMN_LINE)) {
            expect_printed(rows + first, rows + end);
            first = end;
        }
}

static void values_are_followed_to_their_threads(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"barrier", "\"line\":19"},
        {"where", "\"line\":19}]"},
        {"thread 40", "\"line\":19"},
        {"thread 0", "\"line\":19"},
        {"print tile[3][15]", "\"value\":63.0"},
        {"thread 3 block 2 line 29", "\"line\":29"},
        {"origin next", "\"line\":21,\"thread\":[4,0,0]"},
        {"line 29", "\"line\":29"},
        {"origin mirrored",
         "\"line\":18,\"thread\":[48,0,0],\"block\":[2,0,0],\"message\":\"mirrored gets its value, 48,"},
        {"nan", "\"line\":29,\"thread\":[8,0,0],\"block\":[3,0,0]"},
        {"print e", "\"value\":\"inf\""},
        {"watch out[250]", "Watchpoint 1"},
        {"continue", "\"line\":29,\"thread\":[58,0,0],\"block\":[3,0,0]"},
        {"print out[250]", "\"value\":319.5"},
        {"continue", "The launch has ended"},
        {"origin out[70]", "\"line\":29,\"thread\":[6,0,0],\"block\":[1,0,0]"},
        {"print out[250]", "no value yet"},
        {"watch sum", "Watchpoint 2"},
        {"reverse-continue", "\"line\":21"},
        {"reverse-continue", "\"line\":21"},
        {"print sum", "\"value\":56.0"},
    };
    expect(PROGRAM, cases, COUNT_OF(cases), "");
}

static void any_walk_comes_to_the_same_states(void **state) {
    (void)state;
    enum { STEPS = 22, WALK = 120 };
    const char *const start = "thread 37 block 1", *const look = ";print sum;lanes j;print tile[2]";
    const char *straight = arena_format(shell_arena(), "%s%s", start, look), *walk = straight;
    int places[WALK + 1] = {0};
    for (int i = 0; i < STEPS; i++)
        straight = arena_format(shell_arena(), "%s;step%s", straight, look);
    for (uint32_t i = 0, seed = 19; i < WALK; i++) {
        seed = seed * 1664525 + 1013904223;
        bool back = places[i] == STEPS || (places[i] && seed >> 16 < 0x6800);
        places[i + 1] = places[i] + (back ? -1 : 1);
        walk = arena_format(shell_arena(), "%s;%s%s", walk, back ? "reverse-step" : "step", look);
    }
    const json_t *expected = debug(PROGRAM, straight, ""), *got = debug(PROGRAM, walk, "");
    assert_true(json_number_at(json_array_get(expected, (size_t)4 * STEPS), "line") > 23);
    for (size_t i = 0; i < (size_t)4 * (WALK + 1); i++)
        assert_true(json_equal(json_array_get(got, i), json_array_get(expected, 4 * (size_t)places[i / 4] + i % 4)));
}

// What thread 70 of long_block sees at line 54 in that round.
static const char *state_of_long_block(int rounds) {
    int sums[128], tile[128], total = 0;
    for (int i = 0; i < 128; i++)
        sums[i] = i;
    for (int round = 0; round < rounds; round++) {
        memcpy(tile, sums, sizeof tile);
        for (int i = 0; i < 128; i++)
            sums[i] = i % 3 ? (9 * tile[127 - i] + 4) % 1000 : sums[i] + 1;
        total += sums[70] + (round >= 450 ? 450 : round >= 50 ? 50 : 0);
    }
    return arena_format(shell_arena(), "\"value\":%d}", total + 7 * sums[70] + 11 * sums[3]);
}

static void a_long_block_goes_on_from_checkpoints(void **state) {
    (void)state;
    enum { MOVES = 24 };
    const char *walk[1 + 4 * MOVES][2] = {{"thread 70", "\"thread\":[70,"}};
    for (uint32_t i = 0, seed = 19, round = 0; i < MOVES; i++) {
        seed = seed * 1664525 + 1013904223;
        const uint32_t next = (round + 1 + (seed >> 16) % 498) % 500;
        const char *const move[4][2] = {{"delete", ""},
                                        {arena_format(shell_arena(), "break 54 if round == %u", next), "Breakpoint 1"},
                                        {next > round ? "continue" : "reverse-continue", "\"line\":54"},
                                        {"print totals[70] + 7 * sum + 11 * tile[3]", state_of_long_block((int)next)}};
        memcpy((void *)walk[1 + 4 * i], (const void *)move, sizeof move);
        round = next;
    }
    expect(ORDERS, (const char *const(*)[2])walk, COUNT_OF(walk), "-- long_block");
    static const char *const cases[][2] = {{"thread 70 line 54 round 400", "\"line\":54"},
                                           {"watch spare", "Watchpoint 1"},
                                           {"reverse-continue", "has written spare"},
                                           {"print round + spare", "\"value\":100}"},
                                           {"continue", "has written spare"},
                                           {"print round + spare", "\"value\":900}"}};
    expect(ORDERS, cases, COUNT_OF(cases), "-- long_block");
}

static void bad_input_leaves_it_usable(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"print i", "i has no value yet"},
        {"print j", "outside its scope"},
        {"print summ", "No variable is called summ"},
        {"print tile[4][0]", "The index 4 is out of range: tile has 4 elements"},
        {"print in[-1]", "The index -1 is out of range: in has 256 elements"},
        {"print q.y", "q has no member called y"},
        {"print n / (n - 256)", "divides by 0"},
        {"print (1 +", "ends too soon"},
        {"print n n", "cannot be read"},
        {"print expf(n)", "cannot call a function"},
        {"print in[250]@7", "out of range"},
        {"print n + 1@2", "needs an element in memory"},
        {"line 21 round 0", "A round is a number"},
        {"race", "no race"},
        {"break 22", "The next line with code is 23"},
        {"break 21 if j ==", "ends too soon"},
        {"break", "A line's number is needed"},
        {"thread 64", "out of range"},
        {"thread 0 block 0,1", "out of range"},
        {"watch nothing", "No variable"},
        {"origin n + 1", "neither"},
        {"contineu", "unknown command"},
        {"reverse-next", "The thread begins here"},
        {"next", "\"line\":16"},
    };
    expect(PROGRAM, cases, COUNT_OF(cases), "");
    assert_int_equal(shell("cudalab debug " PROGRAM " --backend sim -x 'print summ'").code, 2);
}

static void it_stops_at_a_fault_and_in_a_loop_with_no_end(void **state) {
    (void)state;
    static const char *const fault[][2] = {{"continue", "\"line\":6,\"thread\":[63,0,0],\"block\":[1,0,0]"},
                                           {"print i", "\"value\":127"},
                                           {"next", "past its end"},
                                           {"reverse-next", "\"line\":"}};
    static const char *const loop[][2] = {
        {"break 12 if i == 2000", "Breakpoint"}, {"continue", "\"line\":12"}, {"print sum", "\"value\":999000"}};
    expect(TROUBLE, fault, COUNT_OF(fault), "-- overruns");
    expect(TROUBLE, loop, COUNT_OF(loop), "--timeout 3 -- forever");
    assert_has(json_text_at(json_array_get(debug(TROUBLE, "continue", "--timeout 600 -- endless"), 0), "message"),
               "has not ended after");
}

static void a_softmax_overflows(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"inf", "infinity is made here: expf(90)"},
        {"nan",
         "\"line\":21,\"thread\":[30,0,0],\"block\":[0,0,0],\"message\":\"The first NaN is made here: inf / inf"},
        {"print total", "\"inf\""},
        {"origin e", "\"line\":17,\"thread\":[30,0,0]"}};
    expect(TROUBLE, cases, COUNT_OF(cases), "-- softmax");
    shell_write("mean.cu", "__global__ void mean(float *x) { if (threadIdx.x == 0) x[1] = x[0] / x[1]; }\n"
                           "int main() { float *x; cudaMalloc(&x, 8); cudaMemset(x, 0, 8); mean<<<1, 32>>>(x); }\n");
    assert_has(json_text_at(json_array_get(debug("mean.cu", "nan", ""), 0), "message"), "is made here: 0 / 0");
}

static void a_race_shows_both_accesses_and_both_orders(void **state) {
    (void)state;
    static const char *const shared[][2] = {
        {"race", "{\"line\":19,\"thread\":[0,0,0],\"block\":[0,0,0],\"writes\":false},"
                 "{\"line\":18,\"thread\":[32,0,0],\"block\":[0,0,0],\"writes\":true}],\"orders\":[5.0,132.0]"},
        {"print threadIdx.x", "\"value\":0}"},
        {"race", "to tile[1][0]. If the write comes first, the read gives 132. If the read comes first, it gives 5."},
        {"print threadIdx.x", "\"value\":32}"},
        {"race 2", "from 1 to 1"}};
    static const char *const blocks[][2] = {
        {"race", "to cells[0].owner. In this order it becomes 8, and in the other 7"}};
    static const char *const lanes[][2] = {{"race", "\"orders\":[0,1]"}};
    expect(ORDERS, shared, COUNT_OF(shared), "-- no_barrier");
    expect(ORDERS, blocks, COUNT_OF(blocks), "-- two_owners");
    expect(ORDERS, lanes, COUNT_OF(lanes), "-- lost_update");
}

static void it_says_where_the_debug_build_differs(void **state) {
    (void)state;
    static const char *const small[][2] = {{"next", "differs: out[67] becomes 7 here, and 6 in the optimised build"},
                                           {"continue", "\"The launch has ended.\""}};
    static const char *const same[][2] = {{"next", "\"block\":[0,0,0]}"}, {"continue", "\"The launch has ended.\"}"}};
    static const char *const entered[][2] = {{"next", "\"block\":[0,0,0]}"}, {"block 30000", "out[480003] becomes 7"}};
    static const char *const ended[][2] = {{"continue", "out[480003] becomes 7"}, {"print out[480003]", "\"value\":7"}};
    expect(ORDERS, small, COUNT_OF(small), "-- small");
    expect(ORDERS, same, COUNT_OF(same), "-- same");
    expect(ORDERS, entered, COUNT_OF(entered), "-- large");
    expect(ORDERS, ended, COUNT_OF(ended), "-- large");
}

static void halves_are_numbers_and_a_header_has_its_own_lines(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"thread 2 line 41", "\"line\":41"}, {"print h + b", "\"value\":0.5"}, {"step", "/own/debugged_orders.cuh\""}};
    expect(ORDERS, cases, COUNT_OF(cases), "-- halves");
    assert_has(shell("cudalab debug " ORDERS " --backend sim -x 'line 41' -x step -- halves").out,
               "debugged_orders.cuh:2: return value + value;");
}

static void a_thread_is_only_on_lines_that_it_runs(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"line 81", "\"line\":81"},
        {"next", "\"line\":84"},
        {"where", "[{\"function\":\"branches\",\"line\":84}]"},
        {"step", "\"line\":63"},
        {"thread 1 line 73", "\"line\":73"},
        {"step", "\"line\":85"},
        {"line 88 round 9", "is round 3,"},
        {"line 89", "\"line\":89"},
        {"watch out[i]", "Watchpoint 1"},
        {"continue", "\"line\":89"},
        {"where", "\"line\":89}]"},
        {"print chosen", ":6}"},
    };
    expect(ORDERS, cases, COUNT_OF(cases), "-- branches");
}

static void values_are_found_where_nvcc_leaves_them(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"print unread", ":9}"},
        {"line 88", "\"line\":88"},
        {"print small + large", ":200.25}"},
        {"lanes odd", "[0,1,0,1,null"},
        {"line 88 round 2", "\"line\":88"},
        {"lanes odd", "[1,0,1,0,null"},
        {"next", "\"line\":89"},
        {"print 10 * chosen + given", ":86}"},
        {"origin odd", "\"line\":87"},
    };
    expect(ORDERS, cases, COUNT_OF(cases), "-- branches");
}

static void a_variable_of_a_loop_has_no_value_before_its_declaration(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"line 131 round 2", "\"line\":131"},
        {"print e", "e has no value yet"},
        {"print v", "v has no value yet"},
        {"print name", ":5}"},
        {"line 133 round 2", "\"line\":133"},
        {"print name", "name has no value yet"},
        {"line 135 round 3", "\"line\":135"},
        {"print j + v.x + name", ":12.0}"},
        {"line 135 round 6", "\"line\":135"},
        {"print j", "j has no value yet"},
        {"print v.x + name", ":12.0}"},
        {"nan", "logf(-1)"},
        {"print e", "e has no value yet"},
        {"next", "\"line\":133"},
        {"print e", "\"nan\""},
    };
    expect(VALUES, cases, COUNT_OF(cases), "-- rounds");
}

static void a_nan_is_found_in_halves_and_in_overloads(void **state) {
    (void)state;
    static const char *const single[][2] = {
        {"inf", "__hmul(900, 900)"}, {"nan", "\"line\":98,\"thread\":[0,"}, {"print h", ":900.0}"}};
    static const char *const pair[][2] = {{"nan", "\"line\":100,\"thread\":[4,"}};
    static const char *const overload[][2] = {{"nan", "\"line\":102,\"thread\":[4,"}};
    expect(ORDERS, single, COUNT_OF(single), "-- invalid 0");
    expect(ORDERS, pair, COUNT_OF(pair), "-- invalid 1");
    expect(ORDERS, overload, COUNT_OF(overload), "-- invalid 2");
}

static void the_blocks_of_a_cluster_run_together(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"thread 3 block 1,2 line 17", "\"line\":17"},
        {"origin got", "\"line\":14,\"thread\":[60,0,0],\"block\":[1,3,0],\"message\":\"got gets its value, 760,"},
        {"barrier", "\"line\":15"},
        {"print 1000 * inbox[63] + other[63]", ":563763.0}"},
        {"watch inbox[7]", "Watchpoint 1"},
        {"reverse-continue", "\"line\":14,\"thread\":[7,0,0],\"block\":[1,2,0]"},
        {"reverse-continue", "\"line\":11,\"thread\":[7,0,0],\"block\":[1,3,0]"},
        {"nan", "\"line\":17,\"thread\":[0,0,0],\"block\":[1,2,0]"},
    };
    static const char *const race[][2] = {{"race", "to inbox[1]. In this order it becomes 0, and in the other 1."}};
    expect(GROUPS, cases, COUNT_OF(cases), "-- swap");
    expect(GROUPS, race, COUNT_OF(race), "-- swap racing");
}

static void the_blocks_of_a_cooperative_launch_run_together(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"thread 3 line 28", "\"line\":28"},
        {"origin got", "\"line\":23,\"thread\":[60,0,0],\"block\":[4,0,0],\"message\":\"got gets its value, 99856,"},
        {"watch data[0]", "Watchpoint 1"},
        {"continue", "\"line\":28,\"thread\":[0,0,0],\"block\":[0,0,0]"},
        {"continue", "\"The launch has ended.\"}"},
        {"print data[0] + data[319]", ":101763}"},
    };
    expect(GROUPS, cases, COUNT_OF(cases), "-- mirror");
    // Which pair of threads the analysis meets first depends on the host's cores.
    const json_t *race = json_array_get(debug(GROUPS, "race", "-- mirror racing"), 0),
                 *accesses = json_object_get(race, "accesses"), *orders = json_object_get(race, "orders");
    size_t read = json_is_true(json_object_get(json_array_get(accesses, 0), "writes"));
    const json_t *reader = json_array_get(accesses, read);
    json_int_t i = 64 * json_integer_value(json_array_get(json_object_get(reader, "block"), 0)) +
                   json_integer_value(json_array_get(json_object_get(reader, "thread"), 0));
    assert_int_equal(json_integer_value(json_array_get(orders, !read)), i * i + 1);
    assert_int_equal(json_integer_value(json_array_get(orders, read)), (319 - i) * (319 - i));
}

static void it_works_through_a_link(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"race", "\"orders\":[5.0,132.0]"}, {"print tile[0][3]", "\"value\":103.0"}};
    expect(ORDERS, cases, COUNT_OF(cases), "--remote 'cudalab worker' -- no_barrier");
}

static void a_lesson_is_a_target_too(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"thread 3,2 block 1,0 line 27", "\"line\":27"},
                                           {"print left[y][5] == a[row * n + 5] && column == 35", "\"value\":1"},
                                           {"nan", "No NaN arises"}};
    expect("matmul --lessons \"$ROOT/bench/sampling\" --variant tiled --set n=64", cases, COUNT_OF(cases), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_have_their_names_and_types),
        cmocka_unit_test(expressions_are_those_of_cuda),
        cmocka_unit_test(values_are_those_of_cuda_gdb),
        cmocka_unit_test(values_are_followed_to_their_threads),
        cmocka_unit_test(any_walk_comes_to_the_same_states),
        cmocka_unit_test(a_long_block_goes_on_from_checkpoints),
        cmocka_unit_test(bad_input_leaves_it_usable),
        cmocka_unit_test(it_stops_at_a_fault_and_in_a_loop_with_no_end),
        cmocka_unit_test(a_softmax_overflows),
        cmocka_unit_test(a_race_shows_both_accesses_and_both_orders),
        cmocka_unit_test(it_says_where_the_debug_build_differs),
        cmocka_unit_test(halves_are_numbers_and_a_header_has_its_own_lines),
        cmocka_unit_test(a_thread_is_only_on_lines_that_it_runs),
        cmocka_unit_test(values_are_found_where_nvcc_leaves_them),
        cmocka_unit_test(a_variable_of_a_loop_has_no_value_before_its_declaration),
        cmocka_unit_test(a_nan_is_found_in_halves_and_in_overloads),
        cmocka_unit_test(the_blocks_of_a_cluster_run_together),
        cmocka_unit_test(the_blocks_of_a_cooperative_launch_run_together),
        cmocka_unit_test(it_works_through_a_link),
        cmocka_unit_test(a_lesson_is_a_target_too),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
