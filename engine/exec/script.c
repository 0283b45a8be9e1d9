// The build of a Numba program: a few lines for sh that start Python on it, with assets/python in front. On a GPU they
// also name a library that records the program.
#include "base/file.h"
#include "exec/builder.h"

bool script_check(const ProgramSources *sources, Error *error) {
    bool has_script = false;
    for (int i = 0; i < sources->file_count; i++)
        has_script |= is_script(sources->files[i]);
    if (!has_script)
        return !sources->python || !sources->file_count ||
               FAIL(error, ERROR_INPUT, "--python goes with a Numba program, such as lab.py");
    if (sources->file_count > 1)
        return FAIL(error, ERROR_INPUT,
                    "a Numba program is one script, which imports the rest (a program's own arguments follow --)");
    return !(sources->include_count || sources->define_count || sources->flag_count) ||
           FAIL(error, ERROR_INPUT, "a Numba program takes no options for nvcc (a program's own arguments follow --)");
}

bool script_write_starter(Builder *builder, const char *library, Text *starter) {
    Arena *arena = builder->arena;
    Python python;
    if (!python_find(arena, builder->sources->python, &python, builder->error))
        return FAIL(builder->error, ERROR_UNAVAILABLE, "%s. For Numba programs, run: %s", builder->error->message,
                    python.cure);
    // The simulator is loaded late, and has thread-local variables that must lie in the room that glibc keeps for such.
    text_format(starter,
                "#!/bin/sh\n"
                "export CUDALAB_LIBRARY=%s PYTHONPATH=%s\"${PYTHONPATH:+:$PYTHONPATH}\"\n"
                "export GLIBC_TUNABLES=\"glibc.rtld.optional_static_tls=16384${GLIBC_TUNABLES:+:$GLIBC_TUNABLES}\"\n"
                "exec %s -u %s \"$@\"\n",
                shell_quoted(arena, library), shell_quoted(arena, arena_format(arena, "%s/assets/python", path_home())),
                shell_quoted(arena, python.path), shell_quoted(arena, builder->sources->files[0]));
    return true;
}
