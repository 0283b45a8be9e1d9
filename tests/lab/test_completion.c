// The completions, each in its own shell: what is typed, Tab, and what the line then reads.
#include "tests/support/tmux.h"

static const char *const cases[][2] = {
    {"doc", "doctor @"},
    {"run italian/04", "run italian/04-shared-transpose @"},
    {"--backend sim slovak/03", "--backend sim slovak/03-warp-shuffle @"},
    {"check italian/04 --f", "check italian/04 --file @"},
    {"verify --f", "verify --full @"},
    {"run italian/04 --variant pa", "run italian/04 --variant padded @"},
    {"run italian/04 --set bl", "run italian/04 --set block=@"},
    {"run slovak/01 --set data=sk", "run slovak/01 --set data=skewed @"},
    {"list --backend=s", "list --backend=sim @"},
    {"list --profile rt", "list --profile rtx4060-laptop @"},
    {"run home", "run homework.cu @"},
    {"exec home", "exec homework.cu @"},
    {"check x --file=home", "check x --file=homework.cu @"},
    {"list --lessons pa", "list --lessons pack/@"},
    {"--lessons 'pack' show o", "--lessons 'pack' show odd\\ \\$name @"},
};

static void try_in(const char *start_shell) {
    assert_int_equal(shell("mkdir -p pack && touch homework.cu paper && "
                           "cp \"$ROOT/tests/fixtures/sweep_lessons/knobs.yaml\" 'pack/odd $name.yaml' && "
                           "cp \"$ROOT/tests/fixtures/sweep_lessons/knobs.cu\" pack")
                         .code,
                     0);
    shell_write(".zshrc",
                "PS1='ready> '; fpath=($ROOT/packaging/completions $fpath); autoload compinit; compinit -u -D\n");
    shell_write(".bashrc", "PS1='ready> '; HISTFILE=; source \"$ROOT/packaging/completions/cudalab.bash\"\n");
    shell_write("fish/config.fish", "function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0\n"
                                    "set -p fish_complete_path $ROOT/packaging/completions\n");
    // Without this folder, fish sets out to read every manual page.
    assert_int_equal(shell("mkdir -p fish/generated_completions").code, 0);
    assert_int_equal(shell(TMUX "new-session -d -x 100 -y 24 env \"PATH=$PATH\" \"HOME=$PWD\" \"ZDOTDIR=$PWD\" "
                                "\"XDG_CONFIG_HOME=$PWD\" \"XDG_CACHE_HOME=$PWD\" %s",
                           start_shell)
                         .code,
                     0);
    see("ready>");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        press(arena_format(shell_arena(), "-l \"cudalab %s\"", cases[i][0]));
        press("Tab @");
        see(arena_format(shell_arena(), "ready> cudalab %s", cases[i][1]));
        press("C-u");
        wait_until("ready> cudalab", false);
    }
}

static void in_bash(void **state) {
    (void)state;
    try_in("bash --rcfile .bashrc");
}

static void in_zsh(void **state) {
    (void)state;
    try_in("zsh --no-globalrcs --emacs");
}

static void in_fish(void **state) {
    (void)state;
    try_in("fish");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(in_bash, stop),
                                       cmocka_unit_test_teardown(in_zsh, stop),
                                       cmocka_unit_test_teardown(in_fish, stop)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
