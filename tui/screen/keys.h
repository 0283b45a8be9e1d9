// Keys map to named actions. This one list yields the enum, the bindings and the help screen.
#pragma once
#include "tui/text/page.h"

// name, the keys as the help shows them (NULL joins the line before), the help, the keys
#define ACTIONS(X)                                                                                                     \
    X(LESS, "← →", M_("halve or double the selected value, and run again"), LEFT)                                      \
    X(MORE, NULL, NULL, RIGHT)                                                                                         \
    X(ONE_LESS, "- +", M_("change it by one (also Shift-← and Shift-→)"), '-', SHIFT_LEFT)                             \
    X(ONE_MORE, NULL, NULL, '+', '=', SHIFT_RIGHT)                                                                     \
    X(ENTER, "Enter", M_("type a value: 100, 16x16, 2^20, auto"), '\n')                                                \
    X(UP, "↑ ↓  k j", M_("scroll the theory, or choose a value or a result"), UP, 'k')                                 \
    X(DOWN, NULL, NULL, DOWN, 'j')                                                                                     \
    X(NEXT_PANE, "Tab", M_("go to the next pane (Shift-Tab: the one before)"), '\t')                                   \
    X(PREVIOUS_PANE, NULL, NULL, BACK_TAB)                                                                             \
    X(PAGE_DOWN, "Space b", M_("page through the theory or a result (also PgDn, PgUp)"), ' ', PAGE_DOWN)               \
    X(PAGE_UP, NULL, NULL, 'b', PAGE_UP)                                                                               \
    X(TOP, "g G", M_("go to its top or its end (also Home, End)"), 'g', HOME)                                          \
    X(BOTTOM, NULL, NULL, 'G', END)                                                                                    \
    X(EXPERIMENT, "1-9", M_("apply a \"Try it\" experiment"), '1', '2', '3', '4', '5', '6', '7', '8', '9')             \
    X(DEFAULTS, "d", M_("go back to the lesson's defaults"), 'd')                                                      \
    X(RERUN, "r", M_("read the lesson's files and run again"), 'r')                                                    \
    X(CAPTURE_ALL, "C", NULL, 'C') /* only the user's own program has it */                                            \
    X(BACK, "Esc", M_("stop the run, or leave the list or this help"), ESCAPE)                                         \
    X(SWEEP, "s", M_("sweep the selected value, and plot the times"), 's')                                             \
    X(PIN, "B", M_("pin the selected result as the baseline, or unpin it"), 'B')                                       \
    X(UNDO, "u U", M_("undo or redo a change of the settings"), 'u')                                                   \
    X(REDO, NULL, NULL, 'U')                                                                                           \
    X(HISTORY, "T", M_("list the settings tried, with their times"), 'T')                                              \
    X(DEVICE, "D", M_("switch between the GPU and the simulator"), 'D')                                                \
    X(COPY, "y", M_("in a sweep, copy the best setting as source text"), 'y')                                          \
    X(ANSWER, "a", M_("show the answer to the \"Predict\" question"), 'a')                                             \
    X(CODE, "c", M_("show the kernels' source in place of the theory"), 'c')                                           \
    X(NUMBA, "N", M_("open the lesson's Numba version, if it has one; q comes back"), 'N')                             \
    X(TASK, "t", M_("show the exercise and its grade in place of the theory"), 't')                                    \
    X(NEXT_EXERCISE, "E", M_("go to the lesson's next exercise"), 'E')                                                 \
    X(EDIT, "e", M_("edit your answer or your program; saving it from any editor runs it"), 'e')                       \
    X(FAILED_CASE, "f", M_("load the case that your answer fails into the launch pane"), 'f')                          \
    X(HINT, "h", M_("take the next hint"), 'h')                                                                        \
    X(SOLUTION, "S", M_("show the solution"), 'S')                                                                     \
    X(RESET, "x", M_("start the exercise again, keeping a backup"), 'x')                                               \
    X(NEXT_PICTURE, "v V", M_("show the next or the previous picture of the result"), 'v')                             \
    X(PREVIOUS_PICTURE, NULL, NULL, 'V')                                                                               \
    X(FILL_SCREEN, "z", M_("give the picture the whole screen, or take it back"), 'z')                                 \
    X(CURSOR_LEFT, "H L K J", M_("move left, right, up and down in the picture"), 'H') /* in the order of Steer */     \
    X(CURSOR_RIGHT, NULL, NULL, 'L')                                                                                   \
    X(CURSOR_UP, NULL, NULL, 'K')                                                                                      \
    X(CURSOR_DOWN, NULL, NULL, 'J')                                                                                    \
    X(ZOOM_IN, "i o", M_("zoom in and out"), 'i')                                                                      \
    X(ZOOM_OUT, NULL, NULL, 'o')                                                                                       \
    X(PREVIOUS_ITEM, "[ ]", M_("take the picture to the previous or the next launch or buffer"), '[')                  \
    X(NEXT_ITEM, NULL, NULL, ']')                                                                                      \
    X(MODE, "m", M_("draw the picture another way"), 'm')                                                              \
    X(SHAPE, "M", M_("see a program's buffers as matrices, with the next likely width"), 'M')                          \
    X(SEEK, "w", M_("go to what is wrong in the picture"), 'w')                                                        \
    X(PREVIOUS_LAUNCH, "< >", M_("take a program's picture to its previous or its next launch"), '<')                  \
    X(NEXT_LAUNCH, NULL, NULL, '>')                                                                                    \
    X(DEBUG, "X", M_("debug the selected row, at its finding or the picture's element"), 'X')                          \
    X(NEXT_LESSON, "n p", M_("open the next or the previous lesson, of the path or the track"), 'n')                   \
    X(PREVIOUS_LESSON, NULL, NULL, 'p')                                                                                \
    X(LIST, "l", M_("list the lessons; Tab there chooses the path or the tracks"), 'l')                                \
    X(SEARCH, "/", M_("search the lessons by name or topic"), '/')                                                     \
    X(PRESENT, "P", M_("present: slides for a projector, with results hidden until Space or a"), 'P')                  \
    X(LANGUAGE, "A", M_("change the language"), 'A')                                                                   \
    X(REPAINT, "Ctrl-L", M_("draw the screen again"), CONTROL_L)                                                       \
    X(HELP, "?", M_("show this help"), '?')                                                                            \
    X(QUIT, "q", M_("quit (also Ctrl-C; Ctrl-Z suspends)"), 'q')

#define X(name, ...) ACTION_##name,
typedef enum { ACTIONS(X) ACTION_NONE } Action;
#undef X

Action action_of(int key);
bool action_is_for_lessons(Action action); // and not for the user's own program
void keys_render(Page *page, bool in_own_program);

// A line being typed.
typedef struct {
    bool active;
    wchar_t characters[160];
    int count;
} Prompt;

void prompt_edit(Prompt *prompt, int key);
bool prompt_take(Prompt *prompt, int key); // also ends it at Enter or Esc. True if something is entered
const char *prompt_text(const Prompt *prompt, Arena *arena);
