// A time set against the baseline, and a bandwidth against the peak.
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

#include <math.h>

static const char *tilde(Score score) {
    return score.estimated ? "~" : "";
}

static Label label_rate(Score score, double rate, const char *unit) {
    Label label = {{0}};
    if (rate >= 0.05)
        snprintf(label.text, sizeof label.text, "%s%.*f %s", tilde(score), rate < 9.95, rate, unit);
    return label;
}

Label label_bandwidth(Score score) {
    return label_rate(score, score_bandwidth(score), "GB/s");
}

Label label_gflops(Score score) {
    double rate = score_gflops(score); // the tensor cores reach six digits, which no column has room for
    return rate < 99999.5 ? label_rate(score, rate, "GFLOP/s") : label_rate(score, rate / 1000, "TFLOP/s");
}

Label label_share(const Lab *lab, Score score) {
    Label label = {{0}};
    double percent = 100 * lab_share_of_peak(lab, score);
    if (percent > 0 && label_bandwidth(score).text[0])
        snprintf(label.text, sizeof label.text, "%s%.0f%%", tilde(score), percent);
    return label;
}

Label label_pace(Score score, Score baseline) {
    Contrast contrast = score_compare(score, baseline);

    double factor = contrast.factor;
    Label label = {M_("not compared")};
    if (contrast.pace == PACE_TOO_CLOSE)
        text_print(label.text, sizeof label.text,
                   contrast.other_work ? M_("no clear difference, other work") : M_("no clear difference"));
    else if (contrast.pace != PACE_INCOMPARABLE)
        text_print(label.text, sizeof label.text,
                   contrast.pace == PACE_FASTER
                       ? (contrast.other_work ? "%s" M_("%.*fx faster, other work") : "%s" M_("%.*fx faster"))
                       : (contrast.other_work ? "%s" M_("%.*fx slower, other work") : "%s" M_("%.*fx slower")),
                   tilde(score), (factor < 9.95) + (factor < 1.495), factor);
    return label;
}

Style style_of_pace(Score score, Score baseline) {
    static const Style styles[] = {[PACE_FASTER] = STYLE_GOOD,
                                   [PACE_SLOWER] = STYLE_BAD,
                                   [PACE_TOO_CLOSE] = STYLE_PLAIN,
                                   [PACE_INCOMPARABLE] = STYLE_FAINT};
    Contrast contrast = score_compare(score, baseline);
    return contrast.other_work ? STYLE_WARNING : styles[contrast.pace];
}

void bar_render(Page *page, Style style, double share, int width) {
    int start = page_column(page), eighths = (int)fmax(1, round(fmin(share, 1) * width * 8));
    for (; width > 0 && eighths > 0; eighths -= 8)
        page_put(page, style, eighths >= 8 ? L'█' : L"▏▎▍▌▋▊▉"[eighths - 1]);
    page_pad(page, start + width);
}

void right_render(Page *page, Style style, int width, const char *text) {
    page_pad(page, page_column(page) + width - text_width(text));
    page_add(page, style, "%s", text);
}

void pin_render(Page *page, const Pin *pin) {
    page_add(page, STYLE_ACCENT, M_("baseline:") " ");
    page_add(page, STYLE_PLAIN, "%s %s ", pin->variant.text, label_time_as(pin->score.time, pin->score.estimated).text);
    page_add(page, STYLE_FAINT, M_("at %s"), params_words(&page->arena, pin->params));
}

void pin_paragraph(Page *page, const Pin *pin, Score score, int indent) {
    Contrast contrast = score_compare(score, pin->score);
    double resolution = 100 * score_resolution(score);
    page_pad(page, indent);
    page_add(page, style_of_pace(score, pin->score), M_("Against the baseline: %s."),
             label_pace(score, pin->score).text);
    if (contrast.pace == PACE_INCOMPARABLE)
        page_add(page, STYLE_FAINT, " " M_("One is an estimate and the other a measurement."));
    else if (contrast.pace == PACE_TOO_CLOSE)
        page_add(page, STYLE_FAINT,
                 score.estimated    ? " " M_("The model cannot tell apart times within %.0f%%.")
                 : score.has_spread ? " " M_("Their spreads overlap, or they are within %.0f%%.")
                                    : " " M_("Single runs cannot be told apart within %.0f%%."),
                 resolution);
    if (contrast.pace != PACE_INCOMPARABLE && contrast.other_work) {
        Label own = label_bandwidth(score), pinned = label_bandwidth(pin->score);
        page_add(page, STYLE_FAINT,
                 own.text[0] && pinned.text[0]
                     ? " " M_("It has another size, input or task than the baseline, and moves %s where that moved %s.")
                     : " " M_("It has another size, input or task than the baseline."),
                 own.text, pinned.text);
    }
    page_wrap(page, indent);
}

void peak_paragraph(Page *page, const Lab *lab, Score score, int indent) {
    bool on_gpu = lab->settings.target == ON_GPU, was_tried = lab->peak.state == RESULT_DONE;
    Label bandwidth = label_bandwidth(score), share = label_share(lab, score), card = gpu_short_name(lab->profile.name);
    if (!bandwidth.text[0] || score.estimated == on_gpu || (on_gpu && !was_tried))
        return;
    page_pad(page, indent);
    if (share.text[0])
        page_add(page, STYLE_FAINT,
                 on_gpu ? M_("%s is %s of the peak, the %.0f GB/s that a large copy was measured at on this GPU.")
                        : M_("%s is %s of the peak, the %.0f GB/s that a large copy was measured at on a real %s."),
                 bandwidth.text, share.text, lab_peak(lab), card.text);
    else if (on_gpu)
        page_add(page, STYLE_FAINT, M_("This GPU's peak bandwidth could not be measured: %s"),
                 text_string(&lab->peak.message));
    else
        page_add(page, STYLE_FAINT, M_("The profile of the %s has no measured peak to set %s against."), card.text,
                 bandwidth.text);
    if (lab_share_of_peak(lab, score) > 1)
        page_add(page, STYLE_FAINT,
                 " " M_("A kernel can pass that if it only reads, or if its data stays in the L2 cache."));
    page_wrap(page, indent);
}
