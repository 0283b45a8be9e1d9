// PTX through the parser, the linker and the simulator's decoder. A form feed parts two texts that are to be linked.
#include "base/demangle.h"
#include "base/file.h"
#include "sim/sim.h"
#include "tests/fuzz/fuzz.h"
#include "worker/job.h"

enum { LONGEST_SEED = 24 << 10, SIMULATED_MEMORY = 16 << 20 };

// What the course's kernels lack.
static const char rarities[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n.file 1 \"a\\303\\251.cu\", 0, 0\n"
    ".extern .func (.param .b32 r) twice(.param .b32 a);\n"
    ".global .align 4 .f32 some[2][2] = {{1.5, 0f3F800000}, {-2, 0d4000000000000000}};\n"
    ".const .u64 places[] = {generic(some)+4, twice};\n"
    ".global .attribute(.managed) .u8 bytes[2] = {0xFF(some), 0xFF00(some)};\n"
    ".extern .shared .align 16 .b8 dynamic[];\n"
    ".visible .entry rare(.param .u64 .ptr .global .align 8 p) .maxntid 32, 2, 1 {\n"
    ".reg .b32 %r<5>;\n.reg .b64 %rd<5>;\n.reg .pred %p<3>;\n.reg .b16 %h<3>;\n.local .align 4 .b8 own[16];\n"
    ".loc 1 2 3\nld.param.u64 %rd1, [p];\nld.const.u64 %rd2, [places+8];\nmov.u64 %rd3, own;\n"
    "st.local.v2.u32 [%rd3+8], {%r1, %r2};\nmov.b32 {%h1, %h2}, %r1;\nadd.cc.u32 %r1, %r1, 1;\naddc.u32 %r2, %r2, 0;\n"
    "match.all.sync.b32 %r3|%p1, %r1, -1;\nsetp.lt.and.s32 %p1|%p2, %r1, %r2, !%p1;\nbar.red.popc.u32 %r4, 0, %p1;\n"
    "atom.shared.cas.b32 %r1, [dynamic], %r2, %r3;\ncvt.rni.sat.s8.f32 %r1, %r2;\nnanosleep.u32 8;\n"
    "{\n.param .b32 in;\n.param .b32 out;\nst.param.b32 [in], %r1;\n"
    "shape: .callprototype (.param .b32 _) _ (.param .b32 _);\ncall (out), %rd2, (in), shape;\n"
    "call.uni (out), twice, (in);\n}\n"
    "table: .branchtargets one, two;\n@%p1 brx.idx %r1, table;\none:\n@!%p2 bra one;\ntwo:\nret;\n}\n\f"
    ".global .u32 some;\n.visible .func (.param .b32 r) twice(.param .b32 a) {\n.reg .b32 %r<2>;\n"
    "ld.param.u32 %r1, [a];\nred.global.add.u32 [some], %r1;\nst.param.b32 [r], %r1;\nret;\n}\n";

static void seed_from(Seeds *seeds, json_t *request) {
    Job job = {0};
    Compiled compiled = {0};
    Text log = {0};
    Error error;
    bool is_read = json_object_get(request, "steps") && job_read(request, &job, &error);
    job.source.simulated = 90;
    if (is_read && job.source.compiler == COMPILER_NVRTC &&
        compile_cached(&job.source, &(Control){0}, &compiled, &log, &error) &&
        strlen(compiled.image.ptx) < LONGEST_SEED)
        seeds_add(seeds, compiled.image.ptx);
    text_free(&log);
    arena_free(&compiled.arena);
    job_free(&job);
}

static void seed(Seeds *seeds) {
    seeds_add(seeds, rarities);
    seeds_from_requests(seeds, seed_from);
}

static bool decode_kernels(SimModule *module, const char *text) {
    PtxModule declared;
    Error error;
    MUST_HOLD(ptx_parse(text, &declared, &error));
    bool ok = true;
    for (int i = 0; i < declared.function_count; i++) {
        PtxFunction *function = declared.functions[i];
        SimProgram *program = NULL;
        demangle_unqualified(&declared.arena, function->name);
        if (function->body)
            ok &= function->is_kernel ? sim_kernel(module, function->name, &program, &error)
                                      : ptx_parse_body(&declared, function, &error);
    }
    ptx_free(&declared);
    return ok;
}

static bool feed(const char *input, size_t size) {
    Arena arena = {0};
    char *second = arena_copy(&arena, input, size);
    const char *first = strsep(&second, "\f");
    Sim sim;
    SimModule *module = NULL;
    Error error;
    sim_open(&sim, &(DeviceFacts){.memory = SIMULATED_MEMORY});
    bool ok = second ? sim_load_linked(&sim, (const char *const[]){first, second}, 2, &module, &error)
                     : sim_load(&sim, first, &module, &error);
    MUST_HOLD(ok || error.message[0]);
    if (ok) {
        ok = decode_kernels(module, first);
        sim_unload(module);
    }
    sim_close(&sim);
    arena_free(&arena);
    return ok;
}

const FuzzTarget ptx_target = {"ptx", false, seed, feed};
