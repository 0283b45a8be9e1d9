// A program's objects to an executable: with our runtime, or with NVIDIA's and a recorder of its activity.
#include "base/file.h"
#include "exec/builder.h"
#include "exec/symbols.h"

#include <ctype.h>

// NVIDIA's libraries that are linked on a GPU when their header is used.
static const struct {
    const char *header, *library, *prefix, *name;
} libraries[] = {
    {"cublas_api.h", "cublas", "cublas", M_("this part of cuBLAS")},
    {"cufft.h", "cufft", "cufft", "cuFFT"},
    {"curand.h", "curand", "curand", M_("cuRAND's host API")},
    {"cusparse.h", "cusparse", "cusparse", "cuSPARSE"},
    {"cusolver_common.h", "cusolver", "cusolver", "cuSOLVER"},
    {"cudnn.h", "cudnn", "cudnn", "cuDNN"},
    {"nvrtc.h", "nvrtc", "nvrtc", NULL}, // it needs no GPU
};

// What a function belongs to, or NULL if it is none of NVIDIA's.
static const char *feature_of(const char *function) {
    static const char *const parts[][2] = {{"Mipmapped", M_("mipmapped arrays")},
                                           {"ResourceView", M_("resource views of textures")},
                                           {"Graphics", M_("graphics interoperability")},
                                           {"External", M_("external memory and semaphores")},
                                           {"Conditional", M_("conditional nodes of graphs")},
                                           {"UserObject", M_("user objects of graphs")},
                                           {"MultiDevice", M_("a second GPU")},
                                           {"Ipc", M_("memory and events that processes share")},
                                           {"PoolExport", M_("memory and events that processes share")},
                                           {"PoolImport", M_("memory and events that processes share")}};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_starts(function, libraries[i].prefix))
            return libraries[i].name;
    const char *name = function + strspn(function, "_");
    if (!text_starts(name, "cuda") || !isupper((unsigned char)name[4]))
        return text_starts(name, "cu") && isupper((unsigned char)name[2]) ? M_("this part of the driver API") : NULL;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i][0]))
            return parts[i][1];
    return M_("this part of the Runtime API");
}

// A grade tells a program that does not link from one that does not compile.
static bool run_linker(Builder *builder, Words *command) {
    bool ok = builder_run(builder, command, M_("the program does not link"));
    builder->error->id = MESSAGE_NONE;
    return ok;
}

static bool is_identifier(const char *name) {
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return !*name;
}

// The usual name of a call that --default-stream per-thread has renamed, if the runtime has it. Else NULL.
static const char *usual_name(Builder *builder, const ElfSymbols *symbols, const char *name) {
    if (!text_ends(name, "_ptsz") && !text_ends(name, "_ptds"))
        return NULL;
    const char *usual = arena_copy(builder->arena, name, strlen(name) - strlen("_ptsz"));
    return symbols_define(symbols, usual) ? usual : NULL;
}

// What is named of NVIDIA's and defined nowhere gets a stub, except the function through which a relocatable object
// registers its code, which has a name of its own in each.
static bool supply_missing(Builder *builder, const ElfSymbols *symbols, Words *command) {
    Text list = {0}, aliases = {0};
    text_add(&list, "#define LACKING(X)");
    size_t empty = list.length;
    for (const ElfSymbol *symbol = symbols->items; symbol < symbols->items + symbols->count; symbol++) {
        const char *name = symbol->name, *feature = symbol->is_defined ? NULL : feature_of(name);
        if (!feature || !is_identifier(name) || symbols_define(symbols, name))
            continue;
        const char *usual = usual_name(builder, symbols, name), *entry = arena_format(builder->arena, "X(%s,", name);
        if (strstr(list.data, entry) || strstr(text_string(&aliases), entry))
            continue;
        if (usual)
            text_format(&aliases, " %s %s)", entry, usual);
        else if (text_starts(name, "__cudaRegisterLinkedBinary_"))
            words_add(builder, command, "-Xlinker=--defsym=%s=cudalab_linked_binary", name);
        else
            text_format(&list, " X(%s, \"%s\")", name, feature);
    }
    if (aliases.length)
        text_format(&list, "\n#define PER_THREAD(X)%s", aliases.data);
    text_free(&aliases);
    bool ok = true;
    if (list.length > empty) {
        const char *path = scratch_path(&builder->scratch, "lacking.h");
        text_add(&list, "\n");
        ok = file_write(path, list.data, list.length, builder->error);
        words_add(builder, command, "--pre-include=%s", path);
        words_add(builder, command, "%s", runtime_source(builder->arena, "stubs.c"));
    }
    text_free(&list);
    return ok;
}

static bool read_objects(Builder *builder, ElfSymbols *symbols) {
    for (int i = 0; i < builder->objects.count; i++)
        if (!symbols_read(builder->arena, builder->objects.words[i], symbols, builder->error))
            return false;
    return true;
}

static void add_folder(Builder *builder, Words *command, const char *library) {
    const char *folder = file_parent(builder->arena, library);
    words_add(builder, command, "-L%s", folder);
    words_add(builder, command, "-Xlinker=-rpath=%s", folder);
}

static void add_nvrtc(Builder *builder, Words *command) {
    add_folder(builder, command, builder->toolkit->nvrtc);
    words_add(builder, command, "%s", runtime_source(builder->arena, "nvrtc_cubin.c"));
    words_add(builder, command, "-Xlinker=--wrap=nvrtcGetCUBIN");
    words_add(builder, command, "-Xlinker=--disable-new-dtags"); // so that NVRTC finds its builtins in that folder too
    words_add(builder, command, "-l:%s", file_name(builder->toolkit->nvrtc));
}

static bool add_simulator(Builder *builder, Words *command) {
    ElfSymbols symbols = {0};
    Words own = choices_library_files(builder);
    for (int i = 0; i < own.count; i++) // one may be missing, or be a script for the linker
        symbols_read(builder->arena, own.words[i], &symbols, &(Error){0});
    if (!read_objects(builder, &symbols) ||
        !symbols_read(builder->arena, scratch_path(&builder->scratch, "helper.o"), &symbols, builder->error) ||
        !symbols_read(builder->arena, runtime_library(builder->arena), &symbols, builder->error) ||
        !supply_missing(builder, &symbols, command))
        return false;
    watching_add_link_options(builder, command);
    if (builder_uses(builder, "nvrtc.h"))
        add_nvrtc(builder, command);
    words_add(builder, command, "-cudart=none");
    words_add(builder, command, "--no-device-link");
    words_add(builder, command, "-Xlinker=--export-dynamic-symbol=cuda*"); // so that it can name the helper's functions
    words_add(builder, command, "%s", runtime_library(builder->arena));
    return true;
}

static void add_recorder(Builder *builder, Words *command) {
    static const char *const wrapped[] = {"cudaLaunchKernel",
                                          "cudaLaunchKernel_ptsz",
                                          "__cudaLaunchKernel",
                                          "__cudaLaunchKernel_ptsz",
                                          "cudaLaunchKernelExC",
                                          "cudaLaunchCooperativeKernel",
                                          "cudaLaunchCooperativeKernel_ptsz",
                                          "__cudaRegisterFatBinary",
                                          "__cudaRegisterFunction",
                                          "__cudaRegisterVar",
                                          "__cudaRegisterManagedVar",
                                          "__cudaGetKernel",
                                          "cudaMalloc",
                                          "cudaMallocHost",
                                          "cudaMallocManaged",
                                          "cudaHostAlloc",
                                          "cudaHostRegister",
                                          "cudaMallocAsync",
                                          "cudaMallocPitch",
                                          "cudaMalloc3D",
                                          "cudaDeviceReset",
                                          "cudaEventElapsedTime",
                                          "clock_gettime",
                                          "gettimeofday",
                                          "clock",
                                          "omp_get_wtime",
                                          "_ZNSt6chrono3_V212steady_clock3nowEv",
                                          "_ZNSt6chrono3_V212system_clock3nowEv"};
    words_add(builder, command, "-O2");
    words_add(builder, command, "-D_GNU_SOURCE");
    words_add(builder, command, "%s", runtime_source(builder->arena, "recorder.c"));
    words_add(builder, command, "%s", runtime_source(builder->arena, "clocks.c"));
    for (size_t i = 0; i < COUNT_OF(wrapped); i++)
        words_add(builder, command, "-Xlinker=--wrap=%s", wrapped[i]);
}

static void add_cupti(Builder *builder, Words *command, const char *cupti) {
    add_folder(builder, command, cupti);
    words_add(builder, command, "-l:%s", file_name(cupti));
}

static void add_nvidia(Builder *builder, Words *command, const char *cupti) {
    add_recorder(builder, command);
    builder_add_architecture(builder, command);
    add_folder(builder, command, builder->toolkit->nvrtc);
    if (cupti)
        add_cupti(builder, command, cupti);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (builder_uses(builder, libraries[i].header) &&
            file_match(builder->arena, file_parent(builder->arena, builder->toolkit->nvrtc),
                       arena_format(builder->arena, "lib%s.so", libraries[i].library)))
            words_add(builder, command, "-l%s", libraries[i].library);
    if (builder_uses(builder, "cuda.h"))
        words_add(builder, command, "-l:libcuda.so.1");
}

// The simulated runtime reads each kernel's registers from it.
static bool add_assembler_report(Builder *builder, Words *command) {
    Text header = {0};
    text_add(&header, "const char cudalab_assembler_report[] = \"");
    for (const char *at = text_string(&builder->assembled); *at; at++)
        text_format(&header, isalnum((unsigned char)*at) ? "%c" : "\\%03o", (unsigned char)*at);
    text_add(&header, "\";\n");
    const char *path = scratch_path(&builder->scratch, "assembled.h");
    words_add(builder, command, "--pre-include=%s", path);
    bool ok = file_write(path, header.data, header.length, builder->error);
    text_free(&header);
    return ok;
}

static bool build_own_file(Builder *builder, Words *command) {
    bool ok = builder_run(builder, command, M_("cudalab's runtime does not compile with this toolkit"));
    if (!ok && builder->error->kind == ERROR_RUN)
        builder->error->kind = ERROR_UNAVAILABLE;
    return ok;
}

// The file of ours that is compiled against this toolkit's headers.
static bool compile_helper(Builder *builder, const char *cupti_header, const char *object) {
    Words command = builder_nvcc(builder);
    words_add(builder, &command, "-c");
    words_add(builder, &command, "-D_GNU_SOURCE");
    words_add(builder, &command, "%s", HOST_DEBUG_OPTIONS);
    words_add(builder, &command, "-Wno-deprecated-gpu-targets");
    if (!cupti_header) // for shim/usage.c
        words_add(builder, &command, "-Xcompiler=-finstrument-functions");
    words_add(builder, &command, "-I%s",
              cupti_header ? file_parent(builder->arena, cupti_header) : builder->toolkit->include);
    words_add(builder, &command, "--output-file=%s", object);
    words_add(builder, &command, "%s", runtime_source(builder->arena, cupti_header ? "activity.c" : "toolkit_types.c"));
    return (cupti_header || add_assembler_report(builder, &command)) && build_own_file(builder, &command);
}

static const char *find_cupti(const Builder *builder, const char *usual_folder, const char *extras_folder,
                              const char *pattern) {
    const char *path = file_match(builder->arena, usual_folder, pattern);
    return path ? path
                : file_match(builder->arena,
                             arena_format(builder->arena, "%s/extras/CUPTI/%s", builder->toolkit->root, extras_folder),
                             pattern);
}

// The library's path and that of its header, or NULL.
static const char *cupti_of(const Builder *builder, const char **header) {
    *header = builder->sources->simulated ? NULL : find_cupti(builder, builder->toolkit->include, "include", "cupti.h");
    return *header ? find_cupti(builder, file_parent(builder->arena, builder->toolkit->nvrtc), "lib64", "libcupti.so*")
                   : NULL;
}

#define NO_CUPTI M_("This toolkit has no CUPTI, so the program's launches cannot be listed.") "\n"

bool builder_link_recorder(Builder *builder, const char *library) {
    const char *cupti_header = NULL, *cupti = cupti_of(builder, &cupti_header);
    Words command = builder_nvcc(builder);
    static const char *const options[] = {"-shared",
                                          "-Xcompiler=-fPIC",
                                          "-O2",
                                          "-D_GNU_SOURCE",
                                          "-cudart=none",
                                          "--no-device-link",
                                          "-Wno-deprecated-gpu-targets",
                                          "-DWATCHED_API=CUPTI_CB_DOMAIN_DRIVER_API"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        words_add(builder, &command, "%s", options[i]);
    words_add(builder, &command, "--output-file=%s", library);
    words_add(builder, &command, "%s", runtime_source(builder->arena, "numba_recorder.c"));
    if (cupti) {
        words_add(builder, &command, "-I%s", file_parent(builder->arena, cupti_header));
        words_add(builder, &command, "%s", runtime_source(builder->arena, "activity.c"));
        add_cupti(builder, &command, cupti);
    } else {
        text_add(builder->log, NO_CUPTI);
    }
    return build_own_file(builder, &command);
}

bool builder_link(Builder *builder, const char *executable) {
    bool for_gpu = !builder->sources->simulated;
    const char *cupti_header = NULL, *cupti = cupti_of(builder, &cupti_header);
    Words command = builder_nvcc(builder);
    words_add(builder, &command, "-Wno-deprecated-gpu-targets");
    words_add(builder, &command, "-Xcompiler=-fopenmp");
    words_add(builder, &command, "--output-file=%s", executable);
    for (int i = 0; i < builder->objects.count; i++)
        words_add(builder, &command, "%s", builder->objects.words[i]);
    if (!choices_add_libraries(builder, &command))
        return false;
    if (cupti || !for_gpu) {
        words_add(builder, &command, "%s", scratch_path(&builder->scratch, "helper.o"));
        if (!compile_helper(builder, cupti_header, command.words[command.count - 1]))
            return false;
    } else {
        text_add(builder->log, NO_CUPTI);
    }
    if (for_gpu)
        add_nvidia(builder, &command, cupti);
    else if (!add_simulator(builder, &command))
        return false;
    if (run_linker(builder, &command))
        return true;
    ElfSymbols symbols = {0};
    if (builder->error->kind != ERROR_RUN || !read_objects(builder, &symbols) || symbols_define(&symbols, "main"))
        return false;
    if (!builder->choices.libraries.count) // else main may be in one, and the linker knows better
        text_free(builder->log);
    return FAIL_AS(builder->error, MESSAGE_NO_MAIN, ERROR_RUN,
                   "the program has no main function: is one of its files missing from the command?");
}
