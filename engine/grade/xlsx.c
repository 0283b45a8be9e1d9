#include "grade/xlsx.h"

#include "base/arena.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>

#define SCHEMAS "http://schemas.openxmlformats.org/"
#define RELATIONS SCHEMAS "officeDocument/2006/relationships"
#define SPREADSHEET SCHEMAS "spreadsheetml/2006/main"
#define TYPE "application/vnd.openxmlformats-"
#define LEADS_TO(kind, target)                                                                                         \
    "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\"><Relationship Id=\"rId1\" Type=\"" RELATIONS       \
    "/" kind "\" Target=\"" target "\"/></Relationships>"

static const char *const fixed_parts[][2] = {
    {"[Content_Types].xml",
     "<Types xmlns=\"" SCHEMAS "package/2006/content-types\">"
     "<Default Extension=\"rels\" ContentType=\"" TYPE "package.relationships+xml\"/>"
     "<Override PartName=\"/xl/workbook.xml\" ContentType=\"" TYPE "officedocument.spreadsheetml.sheet.main+xml\"/>"
     "<Override PartName=\"/xl/worksheets/sheet1.xml\" ContentType=\"" TYPE
     "officedocument.spreadsheetml.worksheet+xml\"/></Types>"},
    {"_rels/.rels", LEADS_TO("officeDocument", "xl/workbook.xml")},
    {"xl/_rels/workbook.xml.rels", LEADS_TO("worksheet", "worksheets/sheet1.xml")},
    {"xl/workbook.xml", "<workbook xmlns=\"" SPREADSHEET "\" xmlns:r=\"" RELATIONS "\">"
                        "<sheets><sheet name=\"cudalab\" sheetId=\"1\" r:id=\"rId1\"/></sheets></workbook>"},
};

void xlsx_text(Xlsx *xlsx, const char *text) {
    Text clean = {0};
    text_add_clean(&clean, text, strlen(text));
    text_add(&xlsx->cells, "<c t=\"inlineStr\"><is><t xml:space=\"preserve\">");
    for (const char *at = text_string(&clean); *at; at++)
        if (strchr("<>&", *at))
            text_format(&xlsx->cells, "&#%d;", *at);
        else
            text_append(&xlsx->cells, at, 1);
    text_add(&xlsx->cells, "</t></is></c>");
    text_free(&clean);
}

void xlsx_real(Xlsx *xlsx, double value) {
    text_format(&xlsx->cells, isnan(value) ? "<c/>" : "<c><v>%.7g</v></c>", value);
}

void xlsx_end_row(Xlsx *xlsx) {
    text_format(&xlsx->rows, "<row>%s</row>", text_string(&xlsx->cells));
    text_free(&xlsx->cells);
}

static la_ssize_t append(struct archive *zip, void *file, const void *bytes, size_t size) {
    (void)zip;
    text_append(file, bytes, size);
    return (la_ssize_t)size;
}

static bool add_part(struct archive *zip, const char *name, const char *xml) {
    struct archive_entry *entry = must(archive_entry_new());
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)strlen(xml));
    bool ok = archive_write_header(zip, entry) == ARCHIVE_OK && archive_write_data(zip, xml, strlen(xml)) >= 0;
    archive_entry_free(entry);
    return ok;
}

bool xlsx_finish(Xlsx *xlsx, Text *file, Error *error) {
    Text sheet = {0};
    text_format(&sheet,
                "<worksheet xmlns=\"" SPREADSHEET "\"><sheetFormatPr defaultColWidth=\"28\" defaultRowHeight=\"15\"/>"
                "<sheetData>%s</sheetData></worksheet>",
                text_string(&xlsx->rows));
    struct archive *zip = must(archive_write_new());
    bool ok = archive_write_set_format_zip(zip) == ARCHIVE_OK &&
              archive_write_set_bytes_per_block(zip, 0) == ARCHIVE_OK &&
              archive_write_open(zip, file, NULL, append, NULL) == ARCHIVE_OK;
    for (size_t i = 0; ok && i < COUNT_OF(fixed_parts); i++)
        ok = add_part(zip, fixed_parts[i][0], fixed_parts[i][1]);
    ok = (ok && add_part(zip, "xl/worksheets/sheet1.xml", sheet.data) && archive_write_close(zip) == ARCHIVE_OK) ||
         FAIL(error, ERROR_UNAVAILABLE, "cannot be written: %s", archive_error_string(zip));
    archive_write_free(zip);
    text_free(&sheet);
    text_free(&xlsx->rows);
    return ok;
}
