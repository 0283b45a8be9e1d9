// The course's texts for translators, and what their catalogues lack. The lessons must have been loaded in English.
#pragma once
#include "lesson/catalog.h"

// A gettext template of the chosen lessons, with the titles of their tracks and chapters.
void translations_write_template(Catalog *catalog, const bool *chosen, Text *pot);

// A line for each paragraph that stays English in a language into which the lesson has been translated.
void translations_check(Catalog *catalog, CatalogEntry *entry, Text *notes);
