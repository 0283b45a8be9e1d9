#include "grade/translations.h"

#include "base/language.h"
#include "base/table.h"
#include "lesson/prose.h"

enum { QUOTED_BYTES = 50 };

static Paragraphs paragraphs_of(Catalog *catalog, CatalogEntry *entry) {
    Paragraphs paragraphs = {0};
    prose_collect(&paragraphs);
    catalog_read(catalog, entry, &(Error){0});
    prose_collect(NULL);
    return paragraphs;
}

static void add_msgid(Text *pot, const char *text) {
    text_add(pot, "msgid \"");
    for (; *text; text++)
        if (strchr("\"\\\n\t", *text))
            text_format(pot, "\\%c", *text == '\n' ? 'n' : *text == '\t' ? 't' : *text);
        else
            text_append(pot, text, 1);
    text_add(pot, "\"\nmsgstr \"\"\n");
}

// The list shows these for every lesson, whether that is translated or not.
static void add_headings_and_topics(Paragraphs *paragraphs, const CatalogEntry *entry) {
    paragraphs_add(paragraphs, entry->track.title, 0);
    paragraphs_add(paragraphs, entry->track.about, 0);
    paragraphs_add(paragraphs, entry->place.chapter ? entry->place.chapter : "", 0);
    for (int i = 0; i < entry->lesson->topics.count; i++)
        paragraphs_add(paragraphs, entry->lesson->topics.items[i], 0);
}

void translations_write_template(Catalog *catalog, const bool *chosen, Text *pot) {
    Table written = {0};
    text_add(pot, "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n");
    for (CatalogEntry *entry = catalog->entries; entry < catalog->entries + catalog->count; entry++) {
        if (!entry->lesson)
            continue;
        Paragraphs paragraphs = chosen[entry - catalog->entries] ? paragraphs_of(catalog, entry) : (Paragraphs){0};
        add_headings_and_topics(&paragraphs, entry);
        for (const Paragraph *own = paragraphs.items; own < paragraphs.items + paragraphs.count; own++) {
            bool *is_written = table_get(&written, hash_string(HASH_START, own->text), sizeof(bool));
            if (*is_written)
                continue;
            *is_written = true;
            text_format(pot, "\n#. %s%s\n#, no-c-format\n", entry->id,
                        own->is_diagram ? ": keep the columns. Copy commands and what a program prints." : "");
            add_msgid(pot, own->text);
        }
        arena_free(&paragraphs.arena);
    }
    table_free(&written);
}

static bool is_translated(const char *text) {
    return language_translate(COURSE_DOMAIN, text, NULL, 0) != text;
}

// Other lessons' translations cover a few of its paragraphs by chance, such as the names of parameters.
static void check_language(const CatalogEntry *entry, Paragraphs *paragraphs, Text *notes) {
    int translated = 0;
    for (int i = 0; i < paragraphs->count; i++)
        translated += is_translated(paragraphs->items[i].text);
    for (int i = 0; 2 * translated > paragraphs->count && i < paragraphs->count; i++) {
        const char *whole = paragraphs->items[i].text, *text = whole + strspn(whole, " \n");
        int length = (int)strcspn(text, "\n");
        while (length > QUOTED_BYTES || (text[length] & 0xc0) == 0x80)
            length--;
        if (!is_translated(whole))
            text_format(notes,
                        "%s:%d: " M_("\"%.*s…\" is new or has changed, and stays English in the language %s") "\n",
                        entry->path, paragraphs->items[i].line, length, text, language_now());
    }
}

void translations_check(Catalog *catalog, CatalogEntry *entry, Text *notes) {
    Paragraphs paragraphs = paragraphs_of(catalog, entry);
    const char *own = arena_string(&paragraphs.arena, language_now());
    for (char *rest = arena_string(&paragraphs.arena, language_codes(&paragraphs.arena)); rest;) {
        language_use(strsep(&rest, " "));
        check_language(entry, &paragraphs, notes);
    }
    language_use(own);
    arena_free(&paragraphs.arena);
}
