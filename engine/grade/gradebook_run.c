// Grades a class's answers on several graders at once. Each mark is kept in the cache as soon as it is made, so a run
// that was interrupted goes on where it was.
#include "grade/gradebook.h"

#include "base/file.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/version.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_GRADERS = 32, LARGEST_MARK = 8 << 20 };

typedef struct {
    Grader grader;
    GradebookCell *cell; // that it is grading, or NULL
    int column;
} Desk;

typedef struct {
    Gradebook *book;
    Hash key; // of all that decides a mark, but the lesson and the answer
    bool anew;
    Desk *desks;
    int desk_count, next, done; // the second among the cells, column by column
    json_t *measures;           // by exercise
} ClassRun;

static Hash key_of_run(const LabOptions *options, const Gradebook *book) {
    struct stat program = {0};
    stat(path_self(), &program);
    const double numbers[] = {(double)program.st_mtime, (double)program.st_size, options->timeout,
                              options->has_seed ? (double)options->seed : -1, book->on_gpu};
    return hash_bytes(hash_string(hash_string(HASH_START, CUDALAB_VERSION), book->device), numbers, sizeof numbers);
}

static const char *kept_path(const ClassRun *run, int column, const GradebookCell *cell) {
    const HandedAnswer *own = &run->book->columns[column];
    Hash key = hash_string(hash_bytes(run->key, &own->entry->stamp, sizeof(Hash)), own->id);
    key = hash_string(hash_string(key, cell->answer.name), cell->answer.text);
    return path_cache(&run->book->arena, arena_format(&run->book->arena, "marks/%s.json", hash_label(key).text));
}

static bool recall(const ClassRun *run, int column, GradebookCell *cell) {
    Arena arena = {0};
    char *text = NULL;
    json_t *kept = !run->anew && file_read(&arena, kept_path(run, column, cell), LARGEST_MARK, &text, NULL, &(Error){0})
                       ? json_loads(text, 0, NULL)
                       : NULL;
    const bool is_whole = text_word_index("passed failed", json_text_at(kept, "status")) >= 0;
    if (is_whole) {
        json_object_del(kept, "file");
        json_object_update_existing(cell->mark.json, kept);
    }
    json_decref(kept);
    arena_free(&arena);
    return is_whole;
}

// One that cannot be written is only made again.
static void keep(const ClassRun *run, const Desk *desk) {
    char *text = json_dumps(desk->cell->mark.json, JSON_COMPACT);
    if (text && desk->grader.state != GRADE_IMPOSSIBLE)
        file_write(kept_path(run, desk->column, desk->cell), text, strlen(text), &(Error){0});
    free(text);
}

// Exercise by exercise, so that the workers still have its inputs.
static void start_next(ClassRun *run, Desk *desk) {
    const Gradebook *book = run->book;
    while (!desk->cell && run->next < book->column_count * book->roster.count) {
        desk->column = run->next / book->roster.count;
        GradebookCell *cell = &book->rows[run->next++ % book->roster.count].cells[desk->column];
        if (cell->is_due && recall(run, desk->column, cell))
            run->done++;
        else if (cell->is_due)
            desk->cell = cell;
    }
    if (!desk->cell)
        return;
    const HandedAnswer *own = &book->columns[desk->column];
    desk->grader.shared_measures = run->measures;
    grader_start(&desk->grader, own->entry->lesson, own->exercise, desk->cell->answer.name, desk->cell->answer.text);
}

// False once it has nothing more to do.
static bool advance(ClassRun *run, Desk *desk) {
    if (desk->cell)
        grader_advance(&desk->grader);
    else
        start_next(run, desk);
    while (desk->cell && desk->grader.state != GRADE_RUNNING) {
        mark_take_grade(&desk->cell->mark, &desk->grader);
        keep(run, desk);
        desk->cell = NULL;
        run->done++;
        start_next(run, desk);
    }
    return desk->cell != NULL;
}

static void grade_all(ClassRun *run, void (*tell)(int done, int all)) {
    for (bool is_busy = true; is_busy;) {
        struct pollfd watched[MOST_GRADERS * LAB_WORKERS];
        int count = 0, patience = -1;
        is_busy = false;
        for (Desk *desk = run->desks; desk < run->desks + run->desk_count; desk++) {
            int descriptors[LAB_WORKERS];
            if (!advance(run, desk))
                continue;
            is_busy = true;
            lab_descriptors(&desk->grader.lab, descriptors);
            for (int i = 0; i < LAB_WORKERS; i++)
                watched[count++] = (struct pollfd){descriptors[i], POLLIN, 0};
            const int own = lab_patience(&desk->grader.lab);
            patience = patience < 0 || (own >= 0 && own < patience) ? own : patience;
        }
        tell(run->done, run->book->due_count);
        if (is_busy)
            poll(watched, (nfds_t)count, patience);
    }
}

// The whole class has one seed. A GPU, or a link to one, is not shared between graders, which could take its memory
// from each other.
bool gradebook_grade(Gradebook *book, const LabOptions *options, bool anew, void (*tell)(int done, int all),
                     Error *error) {
    LabOptions for_class = *options;
    for_class.seed = grader_first_seed(options) + 1;
    for_class.has_seed = true;
    ClassRun run = {book, .anew = anew, .desks = must(calloc(MOST_GRADERS, sizeof(Desk))), .measures = json_object()};
    bool ok = true;
    for (int wanted = 1; ok && run.desk_count < wanted && run.desk_count < MOST_GRADERS;) {
        Grader *grader = &run.desks[run.desk_count++].grader;
        grader_open(grader, &for_class);
        ok = grader_await_device(grader, error);
        book->on_gpu = grader->lab.settings.target == ON_GPU;
        book->device = arena_string(&book->arena, grader->lab.device);
        if (!book->on_gpu && !options->worker.link)
            wanted = parallel_width() < book->due_count ? parallel_width() : book->due_count;
    }
    run.key = key_of_run(options, book);
    if (ok)
        grade_all(&run, tell);
    for (int i = 0; i < run.desk_count; i++)
        grader_close(&run.desks[i].grader);
    json_decref(run.measures);
    free(run.desks);
    return ok;
}
