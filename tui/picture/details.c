// A result in words.
#include "tui/picture/picture.h"
#include "tui/text/pages.h"

static void draw(Page *page, const Scene *scene) {
    const Lab *lab = scene->lab;
    const Variant *variant = lab_variant(lab, scene->row);
    page_add(page, STYLE_STRONG, "%s ", row_name(&page->arena, lab, scene->row));
    page_add(page, STYLE_FAINT, " %s%s", row_about(&page->arena, lab, scene->row),
             variant->block.count ? " " M_("It keeps its own launch.") : "");
    page_wrap(page, 0);
    result_details_render(page, lab, scene->row, 0);
    estimates_note_render(page, lab);
    if (lab->note[0]) {
        page_add(page, STYLE_FAINT, M_("On the simulator, because %s."), lab->note);
        page_wrap(page, 0);
    }
}

const Painter details_painter = {.title = M_("Details"), .draw = draw};
