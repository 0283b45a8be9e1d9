// Links from a lesson's text to another lesson, as in "[the tree reduction](lesson:italian/05-reduction)".
#pragma once
#include "lesson/lesson.h"

#include <md4c.h>

// With HTML on, the <float> of a template would vanish as a tag.
enum { MARKDOWN_DIALECT = MD_FLAG_NOHTML | MD_FLAG_TABLES };

const char *link_target(Arena *arena, const MD_SPAN_A_DETAIL *link); // the lesson's id; NULL if it is another link

Names lesson_links(Arena *arena, const Lesson *lesson); // the ids, from all its texts
