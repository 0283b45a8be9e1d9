// The names and element types of a program's allocations.
#include "base/file.h"
#include "base/json.h"
#include "exec/program.h"
#include "exec/sites.h"
#include "tests/support/shell.h"

#include <stdlib.h>

// A report does not keep its sites, so the program's records are read here.
static void run_for_sites(Sites *sites) {
    DeviceFacts facts;
    assert_true(profile_load("h100", &facts, &(Error){0}));
    json_t *settings = json_pack("{so}", "facts", json_of_facts(&facts));
    char *text = json_dumps(settings, 0);
    shell_write("settings.json", text);
    free(text);
    json_decref(settings);
    const char *records = shell("CUDALAB_RUNTIME=$(cat settings.json) CUDALAB_RECORD_FD=1 '%s'", sites->executable).out;
    for (char *rest = arena_string(shell_arena(), records), *line; (line = strsep(&rest, "\n"));) {
        json_t *record = json_loads(line, 0, NULL);
        if (json_object_get(record, "site"))
            sites_add(sites, json_object_get(record, "site"));
        if (json_object_get(record, "pointer"))
            sites_add_pointer(sites, json_object_get(record, "pointer"));
        json_decref(record);
    }
}

static void each_allocation_is_named_and_typed(void **state) {
    (void)state;
    Arena *arena = shell_arena();
    const char *file = arena_format(arena, "%s/tests/fixtures/names/buffers.cu", path_home());
    ProgramSources sources = {.files = &file, .file_count = 1, .architecture = 90, .simulated = true};
    Sites sites = {0};
    Text log = {0};
    if (!program_build(&sources, &(Control){0}, arena, &sites.executable, &log, &(Error){0}))
        fail_msg("%s", text_string(&log));
    text_free(&log);
    run_for_sites(&sites);

    const char *wanted = shell("sed -n 's|.*// -> ||p' '%s'", file).out, *found = "";
    int site = 1;
    for (const char *at = wanted; *at; at = strchr(at, '\n') + 1, site++) {
        json_t *name = sites_fill_in(&sites, arena_format(arena, SITE_NAME "%d", site));
        SiteType type = sites_element_type(&sites, site);
        found = arena_format(arena, "%s%s: %s %zu\n", found, json_string_value(name), type.name ? type.name : "unknown",
                             type.size);
        json_decref(name);
    }
    assert_true(site > 1);
    assert_string_equal(found, wanted);
    assert_null(sites_element_type(&sites, 0).name);
    assert_null(sites_element_type(&sites, MOST_SITES).name);
    sites_free(&sites);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_is_named_and_typed)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
