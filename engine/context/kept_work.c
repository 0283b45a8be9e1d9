#include "context/kept_work.h"

#include <stdlib.h>

enum { MOST_WORK_KEPT = 4096, MOST_USES_OF_A_PAGE = 256, SPARE_LISTS = 1 << 14 };

typedef struct PageUse {
    DoneWork *work;
    struct UseList *list; // NULL once the page has forgotten it
    struct PageUse *older, *newer;
} PageUse;

// A page's writers, or those that only read it.
typedef struct UseList {
    PageUse *oldest, *newest;
    int count;
} UseList;

static bool is_written(const TouchPage *page) {
    return page->kinds[ACCESS_WRITE] || page->kinds[ACCESS_ATOMIC] || page->kinds[TOUCH_FLAG];
}

static uint64_t key_of(uint64_t address, bool writes) {
    return address / TOUCH_PAGE * 2 + writes;
}

static UseList *link_use(KeptWork *kept, DoneWork *work, int index) {
    const TouchPage *page = work->touches.pages[index];
    UseList *list = table_get(&kept->by_page, key_of(page->address, is_written(page)), sizeof *list);
    PageUse *use = &work->uses[index];
    *use = (PageUse){work, list, list->newest, NULL};
    *(list->newest ? &list->newest->newer : &list->oldest) = use;
    list->newest = use;
    list->count++;
    return list;
}

static void unlink_use(PageUse *use) {
    *(use->older ? &use->older->newer : &use->list->oldest) = use->newer;
    *(use->newer ? &use->newer->older : &use->list->newest) = use->older;
    use->list->count--;
    use->list = NULL;
    use->work->use_count--;
}

static void forget(KeptWork *kept, DoneWork *work) {
    for (int i = 0; i < work->touches.page_count; i++)
        if (work->uses[i].list)
            unlink_use(&work->uses[i]);
    *(work == kept->oldest ? &kept->oldest : &work->older->newer) = work->newer;
    *(work == kept->newest ? &kept->newest : &work->newer->older) = work->older;
    kept->count--;
    kept->pages -= (uint64_t)work->touches.page_count;
    vector_clock_free(&work->party.after);
    touches_free(&work->touches);
    free(work->uses);
    free(work);
}

// A table cannot drop one record, and a program may go through ever new addresses.
static void drop_empty_lists(KeptWork *kept) {
    table_free(&kept->by_page);
    for (DoneWork *work = kept->oldest; work; work = work->newer)
        for (int i = 0; i < work->touches.page_count; i++)
            if (work->uses[i].list)
                link_use(kept, work, i);
}

void kept_add(KeptWork *kept, DoneWork done, uint64_t most_pages) {
    while (kept->oldest && (kept->count == MOST_WORK_KEPT || kept->pages > most_pages))
        forget(kept, kept->oldest);
    if (kept->by_page.count > SPARE_LISTS + 2 * most_pages)
        drop_empty_lists(kept);
    DoneWork *work = must(malloc(sizeof *work));
    *work = (DoneWork){done.party, done.touches, .use_count = done.touches.page_count, .older = kept->newest};
    work->uses = must(calloc((size_t)work->use_count, sizeof *work->uses));
    *(kept->newest ? &kept->newest->newer : &kept->oldest) = work;
    kept->newest = work;
    kept->count++;
    kept->pages += (uint64_t)work->use_count;
    for (int i = 0; i < work->touches.page_count; i++) {
        const UseList *list = link_use(kept, work, i);
        if (list->count <= MOST_USES_OF_A_PAGE)
            continue;
        DoneWork *oldest = list->oldest->work;
        unlink_use(list->oldest);
        if (!oldest->use_count)
            forget(kept, oldest);
    }
}

void kept_forget(KeptWork *kept, VectorClock known) {
    if (known.root == kept->forgotten.root)
        return;
    vector_clock_assign(&kept->forgotten, known);
    for (DoneWork *work = kept->oldest, *next = NULL; work; work = next) {
        next = work->newer;
        if (party_precedes(&work->party, known))
            forget(kept, work);
    }
}

void kept_free(KeptWork *kept) {
    while (kept->oldest)
        forget(kept, kept->oldest);
    table_free(&kept->by_page);
    vector_clock_free(&kept->forgotten);
    free((void *)kept->found);
}

typedef struct {
    KeptWork *kept;
    VectorClock known;
    int seen, count;
} Search;

static Search begin_search(KeptWork *kept, VectorClock known) {
    if (!kept->found)
        kept->found = (DoneWork **)must(malloc(MOST_WORK_KEPT * sizeof(DoneWork *)));
    kept->searches++;
    return (Search){.kept = kept, .known = known};
}

static void consider(Search *search, DoneWork *work) {
    if (work->last_search == search->kept->searches)
        return;
    work->last_search = search->kept->searches;
    search->seen++;
    if (!party_precedes(&work->party, search->known))
        search->kept->found[search->count++] = work;
}

static void search_page(Search *search, uint64_t address, bool with_readers) {
    for (int writes = !with_readers; writes < 2 && search->seen < search->kept->count; writes++) {
        const UseList *list = table_find(&search->kept->by_page, key_of(address, writes));
        for (const PageUse *use = list ? list->oldest : NULL; use; use = use->newer)
            consider(search, use->work);
    }
}

static int compare_serials(const void *a, const void *b) {
    uint64_t first = (*(DoneWork *const *)a)->party.serial, second = (*(DoneWork *const *)b)->party.serial;
    return (first > second) - (first < second);
}

static int end_search(const Search *search) {
    qsort((void *)search->kept->found, (size_t)search->count, sizeof(DoneWork *), compare_serials);
    return search->count;
}

int kept_find_rivals(KeptWork *kept, const Touches *touches, VectorClock known) {
    Search search = begin_search(kept, known);
    for (int i = 0; i < touches->page_count; i++)
        search_page(&search, touches->pages[i]->address, is_written(touches->pages[i]));
    return end_search(&search);
}

int kept_find_users(KeptWork *kept, uint64_t address, uint64_t size, VectorClock known) {
    Search search = begin_search(kept, known);
    if (size / TOUCH_PAGE > (uint64_t)kept->count)
        for (DoneWork *work = kept->oldest; work; work = work->newer)
            consider(&search, work);
    else
        for (uint64_t at = address - address % TOUCH_PAGE; at < address + size; at += TOUCH_PAGE)
            search_page(&search, at, true);
    return end_search(&search);
}
