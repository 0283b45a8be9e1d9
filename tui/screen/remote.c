#include "tui/screen/remote.h"

#include "remote/link.h"

#include <wctype.h>

enum { QUESTION_LINES = 8 };

static const char *question_of(const App *app, bool *secret) {
    const Link *link = app->lab.options.worker.link;
    return link ? link_question(link, secret) : NULL;
}

bool remote_asks(const App *app) {
    return question_of(app, &(bool){false}) != NULL;
}

void remote_notice(App *app) {
    const Link *link = app->lab.options.worker.link;
    if (remote_asks(app)) {
        app->notice[0] = '\0';
        app->asked = ACTION_NONE;
        return;
    }
    explicit_bzero(&app->reply, sizeof app->reply);
    if (!link || link->losses == app->losses_told)
        return;
    app->losses_told = link->losses;
    app_notify(app, true, "%s. %s", link->trouble.message,
               link->state == LINK_DOWN ? M_("Nothing is lost, and the next run connects again.")
                                        : M_("Nothing is lost: the run goes on after reconnecting."));
    const char *rest = app->notice;
    wint_t initial = towupper((wint_t)text_next(&rest, rest + strlen(rest)));
    app_notify(app, true, "%lc%s", initial, rest);
}

bool remote_footer(App *app, Page *page) {
    static const char keys[] = "  " M_("Space read on") "  " M_("? help") "  " M_("q quit");
    const Link *link = app->lab.options.worker.link;
    bool secret = false;
    if (question_of(app, &secret)) {
        page_paragraph(page, STYLE_WARNING, 1, remote_command_last_lines(&link->command, QUESTION_LINES));
        footer_prompt(page, secret ? &(Prompt){0} : &app->reply, ">",
                      secret ? M_("not shown as you type · Enter sends, Esc cancels") : M_("Enter sends, Esc cancels"));
        return true;
    }
    if (!link || link->state != LINK_QUEUED || app->prompt.active)
        return false;
    page_add(page, STYLE_WARNING, " %.*s", page->width - text_width(keys) - 1,
             remote_command_words(&link->command, 1).text);
    page_add(page, STYLE_PLAIN, "%s", keys);
    return true;
}

bool remote_type(App *app, int key) {
    Link *link = app->lab.options.worker.link;
    if (!remote_asks(app))
        return false;
    prompt_edit(&app->reply, key);
    if (key != '\n' && key != ESCAPE)
        return true;
    char answer[4 * COUNT_OF(app->reply.characters)];
    snprintf(answer, sizeof answer, "%ls", app->reply.characters);
    link_answer(link, key == '\n' ? answer : NULL);
    explicit_bzero(answer, sizeof answer);
    explicit_bzero(&app->reply, sizeof app->reply);
    return true;
}
