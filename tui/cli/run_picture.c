// cudalab run --picture.
#include "tui/cli/run_picture.h"

#include "tui/command/say.h"
#include "tui/picture/picture.h"
#include "tui/text/pages.h"

enum { PRINTED_HEIGHT = 24 };

bool run_picture_find(const char *name, Picture *picture, Error *error) {
    int index = text_word_index(PICTURE_NAMES, name);
    if (index < 0)
        return FAIL_UNKNOWN(error, M_("unknown picture"), name, PICTURE_NAMES);
    *picture = (Picture)index;
    return true;
}

// A picture asks its questions by being drawn, and one answer may lead to another question.
void run_picture_print(Lab *lab, Picture picture, int row) {
    const Painter *painter = picture_painter(picture);
    for (int earlier = lab_first_kernel_row(lab); painter->of_all_rows && earlier < row; earlier++)
        if (lab->results[earlier].state != RESULT_NOT_ASKED)
            return;
    Scene scene = {.lab = lab, .row = row, .height = PRINTED_HEIGHT, .viewpoint = &(Viewpoint){0}, .printed = true};
    Page page = {.width = say_width()};
    for (bool asking = true; asking;) {
        page_free(&page);
        picture_draw(&page, painter, scene);
        if ((asking = lab_is_running(lab)))
            lab_wait(lab);
    }
    say(stdout, "\n%s:\n", painter->of_all_rows ? painter->title : row_name(&page.arena, lab, row));
    say_page(&page);
}
