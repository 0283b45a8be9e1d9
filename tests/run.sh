#!/usr/bin/env bash
# Runs the test programs of the plain and the sanitized build, proves the course, and does both on a GPU where there is one.
# Usage: tests/run.sh BUILD SANITIZED_BUILD
#        tests/run.sh BUILD --only SOURCE...    those tests of the plain build, on the simulator
set -uo pipefail
cd "$(dirname "$0")/.." || exit

build=$1 sanitized=$2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export LSAN_OPTIONS="suppressions=$PWD/tests/leaks.supp:print_suppressions=0"
export XDG_CACHE_HOME=$PWD/build/test-cache XDG_CONFIG_HOME=$logs/no-settings

# The same expectations that the simulator meets, on real hardware.
on_gpu=(tests/lab/test_{lessons,program_lessons,trouble,findings,screen,exec,host_side,answers,exercises,code_pictures}.c)
on_gpu+=(tests/lab/test_own_{programs,screen}.c tests/lab/test_{capture_cost,driver_api,numba}.c)
on_gpu+=(tests/lab/test_{own_reference,rounds,reruns,ahead,remote,exec_analysis,grades,sandbox}.c tests/unit/test_instructions.c)
for source in tests/unit/test_sim_*.c; do
    [[ $source == *faults.c ]] || on_gpu+=("$source")
done

# These spend minutes in nvcc or in the simulator, on code that the others take through the sanitizers.
unsanitized=" tests/lab/test_answers.c tests/lab/test_model.c tests/lab/test_mistakes.c tests/lab/test_host_cases.c tests/lab/test_lessons.c "
unsanitized+="tests/lab/test_capture_cost.c tests/lab/test_builds.c tests/lab/test_numba.c "

tally() { echo "$logs/${1//[^A-Za-z0-9]/_}"; }

# run LABEL COMMAND...: prints one line, and the whole log if anything failed. Leaves "passed failed skipped" in a file.
run() {
    local label=$1 log status good bad=0 start=$SECONDS
    shift
    log=$(timeout 1800 "$@" 2>&1)
    status=$?
    good=$(sed -n -e 's/^\[  PASSED  \] \([0-9]*\) test.*/\1/p' -e 's/^\([0-9]*\) passed, .*/\1/p' <<<"$log")
    good=$(awk '{ sum += $1 } END { print sum + 0 }' <<<"$good")
    if ((status == 0 && good > 0)); then
        printf 'ok       %s (%d in %d s)\n' "$label" "$good" $((SECONDS - start))
    else
        bad=$(sed -n -e 's/^ *\([0-9]*\) FAILED TEST.*/\1/p' -e 's/^[0-9]* passed, \([1-9][0-9]*\) failed.*/\1/p' <<<"$log")
        bad=$(awk '{ sum += $1 } END { print sum ? sum : 1 }' <<<"$bad")
        printf 'FAILED   %s\n%s\n' "$label" "$log"
    fi
    echo "$good $bad 0" >"$(tally "$label")"
}

# Most of the time goes to nvcc, which takes one core.
run_beside_others() {
    while (($(jobs -rp | wc -l) >= $(nproc))); do
        wait -n
    done
    run "$@" &
}

# run_on_gpu LABEL COMMAND...: one at a time, since some compare times.
run_on_gpu() {
    local count
    if "$build/cudalab" doctor --backend gpu >/dev/null; then
        run "$1, on the GPU" "${@:2}"
    else
        read -r count _ <"$(tally "$1")"
        echo "0 0 $count" >"$(tally "$1, on the GPU")"
        printf 'skipped  %s, on the GPU (%d): there is none\n' "$1" "$count"
    fi
}

sum_up() {
    awk '{ passed += $1; failed += $2; skipped += $3 }
         END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed > 0 }' "$logs"/*
}

if [[ $2 == --only ]]; then
    for source in "${@:3}"; do
        run_beside_others "$source" env CUDALAB_TEST_BACKEND=sim "$build/${source%.c}"
    done
    wait
    sum_up
    exit
fi

run_beside_others "cudalab verify" "$build/cudalab" verify --backend sim
run_beside_others tests/install.sh tests/install.sh "$build"
for source in tests/{lab,unit}/test_*.c; do
    run_beside_others "$source" env CUDALAB_TEST_BACKEND=sim "$build/${source%.c}"
done
for source in tests/{lab,unit}/test_*.c; do
    [[ $unsanitized == *" $source "* ]] ||
        run_beside_others "$source, ASan and UBSan" env CUDALAB_TEST_BACKEND=sim "$sanitized/${source%.c}"
done
run_beside_others tests/setup.sh tests/setup.sh
wait

run_on_gpu "cudalab verify" "$build/cudalab" verify --backend gpu
for source in "${on_gpu[@]}"; do
    run_on_gpu "$source" env CUDALAB_TEST_BACKEND=gpu "$build/${source%.c}"
done

sum_up
