#include "base/timeout.h"

#include "base/control.h"
#include "base/text.h"

#include <math.h>

// What was going on at the end is named as the cause only if it had taken this share of the time.
static const double LARGE_SHARE = 0.25;

void timeout_note(Timeout *timeout, KernelProgress progress) {
    double now = clock_seconds();
    if (progress.seconds > 0 || progress.launches != timeout->latest.launches) {
        timeout->active_seconds += timeout->noted_at > 0 ? now - timeout->noted_at : 0;
        timeout->active_at = now;
    }
    if (progress.done != timeout->latest.done)
        timeout->block_at = now;
    if (progress.launches != timeout->latest.launches)
        timeout->launch_at = now;
    timeout->latest = progress;
    timeout->noted_at = now;
}

bool timeout_has_passed(const Timeout *timeout, double started, double now) {
    if (timeout->kind != LIMIT_OF_STANDSTILL)
        return now - started > timeout->limit;
    return timeout->seen != SEEN_NOTHING &&
           now - fmax(started, fmax(timeout->block_at, timeout->launch_at)) > timeout->limit;
}

static bool blocks_keep_finishing(const Timeout *timeout) {
    return timeout->kind != LIMIT_OF_STALL && timeout->kind != LIMIT_OF_STANDSTILL && timeout->latest.done > 0 &&
           timeout->noted_at - timeout->block_at < timeout->latest.seconds / 2;
}

static void say_large_launch(const Timeout *timeout, Text *words) {
    const KernelProgress *launch = &timeout->latest;
    text_format(
        words,
        M_("one large launch had finished %s of its %s blocks in %.1f s, and blocks were still finishing. All of "
           "them would take about %.0f s on the simulator. Try a smaller size."),
        label_count(launch->done).text, label_count(launch->total).text, launch->seconds,
        ceil(launch->seconds * (double)launch->total / (double)launch->done));
}

static void say_long_block(const Timeout *timeout, const Error *stopped, Text *words) {
    Label done = label_count(timeout->latest.done), total = label_count(timeout->latest.total);
    if (stopped->finding)
        text_format(words, M_("one block kept running (%s of the launch's %s had finished), and %s."), done.text,
                    total.text, stopped->message);
    else
        text_format(words, M_("one block kept running (%s of the launch's %s had finished)."), done.text, total.text);
    text_add(words, " " M_("Its loop may be endless, or only long. Check the loop's condition, try a smaller size, or "
                           "spread the work over more blocks."));
}

static void say_long_on_gpu(const Timeout *timeout, Text *words) {
    const KernelProgress *latest = &timeout->latest;
    if (timeout->seen == SEEN_CALLS)
        text_format(words,
                    MP_("the host had waited in one CUDA call for %.1f s, after %s launch.",
                        "the host had waited in one CUDA call for %.1f s, after %s launches.", latest->launches),
                    latest->seconds, label_count(latest->launches).text);
    else
        text_format(words, M_("one launch had been running for %.1f s."), latest->seconds);
    text_add(words, " " M_("A GPU does not tell whether a kernel is endless or only long. Try a smaller size, or the "
                           "simulator (--backend sim), which says where the threads are."));
}

static void say_host(const Timeout *timeout, Text *words) {
    double idle = fmax(timeout->limit - timeout->active_seconds, timeout->noted_at - timeout->active_at);
    uint64_t count = timeout->latest.launches;
    text_format(
        words,
        timeout->seen == SEEN_CALLS
            ? MP_("for %.1f s the host launched no kernel and waited in no CUDA call. It had made %s launch.",
                  "for %.1f s the host launched no kernel and waited in no CUDA call. It had made %s launches.", count)
            : MP_("the host's code took the time: no kernel was running for %.1f s of it, and %s launch had ended.",
                  "the host's code took the time: no kernel was running for %.1f s of it, and %s launches had ended.",
                  count),
        fmin(idle, timeout->limit), label_count(count).text);
    text_add(words, " " M_("Look for a loop or a wait on the host that is long or does not end."));
}

static void say_many_launches(const Timeout *timeout, Text *words) {
    uint64_t count = timeout->latest.launches;
    text_format(words,
                timeout->seen == SEEN_CALLS
                    ? MP_("the time went to one launch after another: %s launch had been made.",
                          "the time went to one launch after another: %s launches had been made.", count)
                    : MP_("the time went to one launch after another: %s launch had ended.",
                          "the time went to one launch after another: %s launches had ended.", count),
                label_count(count).text);
    text_add(words, " " M_("Check the loop that makes them, or try fewer rounds or a smaller size."));
}

// True if the cause is at the place where the simulator stopped. In every other case that place is chance.
static bool say_cause(const Timeout *timeout, const Error *stopped, Text *words) {
    double long_time = LARGE_SHARE * timeout->limit;
    bool one_launch = timeout->kind == LIMIT_OF_STALL || timeout->latest.seconds > long_time,
         one_block = one_launch && timeout->seen == SEEN_BLOCKS && !blocks_keep_finishing(timeout);
    if (timeout->seen == SEEN_NOTHING)
        text_add(words, M_("it is not known whether a kernel or the host took the time. Try a smaller size, or the "
                           "simulator (--backend sim), which tells."));
    else if (one_block)
        say_long_block(timeout, stopped, words);
    else if (one_launch)
        (timeout->seen == SEEN_BLOCKS ? say_large_launch : say_long_on_gpu)(timeout, words);
    else if (timeout->kind == LIMIT_OF_STANDSTILL || timeout->active_seconds < timeout->limit / 2 ||
             timeout->noted_at - timeout->active_at > long_time)
        say_host(timeout, words);
    else
        say_many_launches(timeout, words);
    return one_block;
}

void timeout_explain(const Timeout *timeout, Error *error) {
    static const char *const limits[] = {
        [LIMIT_OF_OPTION] = M_("the limit set by --timeout"),
        [LIMIT_OF_GRADER] = M_("the grader's limit for one case"),
        [LIMIT_BY_DEFAULT] = M_("the default limit"),
        [LIMIT_OF_STANDSTILL] = M_("the default limit for a time in which no kernel is seen to make progress"),
        [LIMIT_OF_STALL] = M_("the default limit for a time in which no block finishes")};
    Error stopped = *error;
    Text cause = {0};
    bool has_place = say_cause(timeout, &stopped, &cause);
    error_fill(error, ERROR_RUN, "hang", has_place ? stopped.file : NULL, has_place ? stopped.line : 0,
               "time-out after %g s, %s: %s %s", timeout->limit, limits[timeout->kind], cause.data,
               timeout->kind == LIMIT_OF_OPTION ? M_("A larger --timeout allows longer.")
                                                : M_("--timeout SECONDS sets another limit."));
    error->id = MESSAGE_TIME_OUT;
    text_free(&cause);
}
