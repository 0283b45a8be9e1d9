// A kernel's registers. They are allotted after the PTX, so NVIDIA's assembler is asked, once for each file.
#include "base/file.h"
#include "base/process.h"
#include "cudart/runtime.h"

#include <stdio.h>
#include <stdlib.h>

const char *assembler_report(Arena *arena, const char *ptx, bool relocatable) {
    const char *folder = file_make_temporary(arena, NULL, &(Error){0});
    if (!folder)
        return "";
    const DeviceFacts *facts = &runtime.sim.facts;
    const char *input = arena_format(arena, "%s/module.ptx", folder);
    const char *command[] = {runtime_setting("nvcc"),
                             "-cubin",
                             "-Xptxas=-v",
                             relocatable ? "-rdc=true" : "-rdc=false",
                             arena_format(arena, "-arch=sm_%d%d", facts->major, facts->minor),
                             "-o",
                             arena_format(arena, "%s/module.cubin", folder),
                             input,
                             NULL};
    Text words = {0};
    if (file_write(input, ptx, strlen(ptx), &(Error){0}))
        process_run(command, &(Control){0}, &words, &(int){0}, &(Error){0});
    file_remove_tree(folder);
    const char *report = arena_string(arena, text_string(&words));
    text_free(&words);
    return report;
}

// "Compiling entry function 'NAME' for 'sm_90'" comes some lines before "Used 16 registers".
int registers_in_report(const char *report, const char *kernel) {
    Arena arena = {0};
    const char *entry = strstr(report, arena_format(&arena, "entry function '%s'", kernel)),
               *used = entry ? strstr(entry, "Used ") : NULL;
    arena_free(&arena);
    return used ? (int)strtol(used + strlen("Used "), NULL, 10) : 0;
}
