// A worker's events as the lab reads and draws them: nothing that comes may crash it, or reach the terminal as a
// control. The first line says what was asked, and the others are the worker's.
#include "base/file.h"
#include "lab/simulation.h"
#include "tests/fuzz/fuzz.h"
#include "tui/picture/picture.h"
#include "tui/text/pages.h"

#include <stdlib.h>

enum { WIDTH = 60, HEIGHT = 16, LONGEST_SEED = 48 << 10 };

// The variant of each is the one that the lesson opens with. The tools' pictures are asked of the first alone.
static const char *const lessons[] = {
    "italian/04-shared-transpose", "italian/06-warp-reduction", "italian/07-ballot",  "slovak/01-histogram",
    "turkish/09-memcheck",         "turkish/11-shared-memory",  "turkish/15-streams", "turkish/16-dynamic-parallelism"};

static const Subject *subject_at(size_t index) {
    static Lesson loaded[COUNT_OF(lessons)];
    Arena arena = {0};
    const char *path = arena_format(&arena, "%s/lessons/%s.yaml", path_home(), lessons[index]);
    MUST_HOLD(loaded[index].subject.path || sample_load(path, path, &loaded[index], &(Error){0}));
    arena_free(&arena);
    return &loaded[index].subject;
}

static int row_of(const Subject *subject) {
    return subject->variant < 0 ? 0 : subject->variant;
}

static void add_reply(Text *lines, const Result *result) {
    json_t *reply =
        json_pack("{ss ss ss ss so so so* sO* si s{sf sf sf si}}", "event", "result", "verdict",
                  verdict_name(result, result->verdict), "message", text_string(&result->message), "output",
                  text_string(&result->printed), "launches", launches_json(&result->launches), "findings",
                  findings_json(&result->findings), "copies", result->is_program ? copies_json(&result->copies) : NULL,
                  "picture", result->picture, "code", result->exit_code, "time", "median", result->time, "low",
                  result->time, "high", 2 * result->time, "repeats", 5);
    char *line = must(json_dumps(reply, JSON_COMPACT));
    text_format(lines, "%s\n", line);
    free(line);
    json_decref(reply);
}

static void seed_picture(Seeds *seeds, Lab *lab, size_t lesson, Picture picture) {
    const Painter *painter = picture_painter(picture);
    Scene scene = {.lab = lab, .row = row_of(subject_at(lesson)), .height = HEIGHT, .viewpoint = &(Viewpoint){0}};
    lab_drop_inquiries(lab, true);
    for (bool asking = true; asking;) {
        Page page = {.width = WIDTH};
        painter->draw(&page, &scene);
        page_free(&page);
        if ((asking = lab_is_running(lab)))
            lab_wait(lab);
    }
    const Inquiry *inquiry = &lab->inquiries[lab->inquiries[ASK_DEVICE].answer ? ASK_DEVICE : ASK_SIMULATOR];
    Text lines = {0};
    text_format(&lines, "{\"lesson\":%zu,\"picture\":%d,\"question\":\"%s\",\"gpu\":%d,\"keys\":[8,1,4,8,7,9,8]}\n",
                lesson, picture, json_text_at(inquiry->question, "name"), seeds->count % 2);
    text_add(&lines, "{\"event\":\"hello\",\"protocol\":1,\"backend\":\"sim\",\"device\":\"H100\",\"note\":\"\"}\n"
                     "{\"event\":\"progress\",\"phase\":\"running\",\"fraction\":0.5}\n"
                     "{\"event\":\"output\",\"text\":\"sum: 1\\n\"}\n");
    add_reply(&lines, &lab->results[scene.row]);
    if (inquiry->answer)
        add_reply(&lines, &inquiry->job);
    if (painter && lines.length < LONGEST_SEED)
        seeds_add(seeds, lines.data);
    text_free(&lines);
}

static void seed(Seeds *seeds) {
    static Lab lab;
    lab_open(&lab, &(LabOptions){.worker = {.backend = BACKEND_SIM, .profile = "h100"}});
    for (size_t i = 0; i < COUNT_OF(lessons); i++) {
        lab.settings = sample_settings(subject_at(i));
        lab_run(&lab, row_of(subject_at(i)), row_of(subject_at(i)));
        while (lab_is_running(&lab))
            lab_wait(&lab);
        MUST_HOLD(lab.results[row_of(subject_at(i))].launches.count);
        for (Picture picture = 0; picture < (i ? PICTURE_PTX : PICTURE_COUNT); picture++)
            seed_picture(seeds, &lab, i, picture);
    }
    lab_close(&lab);
}

static void finish_page(Page *page) {
    for (const Line *line = page->lines; line && line < page->lines + page->count; line++)
        for (int i = 0; i < line->count; i++)
            MUST_HOLD(line->cells[i].character >= L' ' && wcwidth(line->cells[i].character) >= 0);
    page_free(page);
    page->width = WIDTH;
}

static void draw(Lab *lab, const Painter *painter, const json_t *keys) {
    int row = row_of(lab->settings.subject);
    Scene scene = {.lab = lab, .row = row, .height = HEIGHT, .viewpoint = &(Viewpoint){0}};
    Page page = {.width = WIDTH};
    device_render(&page, lab);
    page_end(&page);
    result_rows_render(&page, lab, row);
    if (keys && painter == &details_painter)
        sources_render(&page, lab, row);
    for (size_t i = 0; i <= json_array_size(keys) && i <= STEER_SEEK; i++) {
        painter->draw(&page, &scene);
        finish_page(&page);
        if (!painter->steer)
            break;
        painter->steer(&page, &scene, (Steer)picture_wrap(json_integer_value(json_array_get(keys, i)), STEER_SEEK + 1));
        finish_page(&page);
    }
    if (lab->results[row].state == RESULT_DONE)
        json_decref(must(result_json(&lab->results[row], "fuzzed")));
}

// As the runner does when its worker speaks about this job.
static void hear(Lab *lab, Result *job, json_t *event) {
    json_object_del(event, "restart"); // which would start a process
    lab->runner.jobs[0] = job;
    lab->runner.in_flight = job->state == RESULT_RUNNING ? 0 : -1;
    runner_receive(&lab->runner, event);
    lab->runner.jobs[0] = NULL;
    lab->runner.in_flight = -1;
    if (lab->runner.hello && !lab->has_device) {
        Target target = lab->settings.target;
        lab_take_device(lab);
        lab->settings.target = target;
    }
}

// Every job that could have been answered so gets its own copy of the event.
static void hear_everywhere(Lab *lab, const json_t *event) {
    int row = row_of(lab->settings.subject);
    Result *answered[] = {&lab->results[row], &lab->simulations[row], &lab->inquiries[0].job, &lab->inquiries[1].job};
    size_t first = lab->results[row].state == RESULT_RUNNING ? 0 : 2;
    for (size_t i = first; i < first + 2; i++) {
        json_t *copy = json_deep_copy(event);
        hear(lab, answered[i], copy);
        json_decref(copy);
    }
    if (lab_wants_check(lab, &lab->results[row]) && lab->simulations[row].state == RESULT_DONE)
        simulation_merge(&lab->results[row], &lab->simulations[row]);
}

static void await(Lab *lab, Result *job, Target target) {
    Settings settings = settings_pinned(&lab->settings, target);
    lab_plan(lab, job, &settings, row_of(settings.subject), 0);
    job->state = RESULT_RUNNING;
}

// A lab with no worker, in which the row and both questions are under way.
static void open_lab(Lab *lab, const Subject *subject, const json_t *asked) {
    static DeviceFacts profile;
    MUST_HOLD(profile.memory || profile_load("h100", &profile, &(Error){0}));
    *lab = (Lab){.settings = sample_settings(subject), .profile = profile};
    lab->settings = settings_pinned(&lab->settings, json_number_at(asked, "gpu") > 0 ? ON_GPU : ON_SIM);
    lab->runner = lab->simulator = lab_new_runner(lab, BACKEND_SIM, false);
    await(lab, &lab->results[row_of(subject)], lab->settings.target);
    await(lab, &lab->simulations[row_of(subject)], ON_SIM);
    for (AnswerSource i = 0; i < ANSWER_SOURCES; i++) {
        lab->inquiries[i].row = row_of(subject);
        lab->inquiries[i].question = json_pack("{ss}", "name", json_text_at(asked, "question"));
        await(lab, &lab->inquiries[i].job, i == ASK_DEVICE ? lab->settings.target : ON_SIM);
    }
    lab->simulations[MOST_ROWS - 1].state = RESULT_WAITING; // so that no further question is sent
}

static bool feed(const char *input, size_t size) {
    static Lab lab;
    Inbox inbox = {.closed = true};
    text_append(&inbox.pending, input, size);
    json_t *asked = NULL;
    inbox_take(&inbox, &asked);
    const Subject *subject =
        subject_at((size_t)json_integer_value(json_object_get(asked, "lesson")) % COUNT_OF(lessons));
    const Painter *painter =
        picture_painter((Picture)picture_wrap(json_integer_value(json_object_get(asked, "picture")), PICTURE_COUNT));
    open_lab(&lab, subject, asked);
    for (json_t *event = NULL; inbox_take(&inbox, &event); json_decref(event)) {
        hear_everywhere(&lab, event);
        if (text_is(json_text_at(event, "event"), "output"))
            draw(&lab, painter, NULL);
    }
    draw(&lab, painter, json_object_get(asked, "keys"));
    bool ok = lab.results[row_of(subject)].launches.count;
    lab_close(&lab);
    json_decref(asked);
    text_free(&inbox.pending);
    return ok;
}

const FuzzTarget event_target = {"event", true, seed, feed};
