#include "checks/data_file.h"

#include "checks/array.h"

#include <ctype.h>
#include <math.h>

#define NPY_START "\x93NUMPY"
#define CUT_SHORT M_("this file is cut short: it holds fewer numbers than its header says")

enum { BRIGHTEST_WHITE = 65535, MOST_AXES = 32 };

typedef struct {
    const unsigned char *at, *end;
} Reader;

static bool is_picture(const Reader *reader) {
    return reader->end - reader->at > 2 && reader->at[0] == 'P' && reader->at[1] && strchr("2356", reader->at[1]);
}

static void pass_comment(Reader *reader) {
    if (reader->at < reader->end && *reader->at == '#')
        while (reader->at < reader->end && *reader->at != '\n' && *reader->at != '\r')
            reader->at++;
}

static void pass_blanks(Reader *reader) {
    for (pass_comment(reader); reader->at < reader->end && isspace(*reader->at); pass_comment(reader))
        reader->at++;
}

// False if no number comes next. One that is too large for any file here becomes UINT32_MAX.
static bool read_decimal(Reader *reader, uint64_t *number) {
    pass_blanks(reader);
    const unsigned char *start = reader->at;
    for (*number = 0; reader->at < reader->end && isdigit(*reader->at); reader->at++)
        *number = *number < UINT32_MAX / 10 ? 10 * *number + *reader->at - '0' : UINT32_MAX;
    return reader->at > start;
}

static uint64_t read_binary(Reader *reader, size_t size, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)*reader->at++ << 8 * (is_big_endian ? size - 1 - i : i);
    return bits;
}

static bool read_picture(Arena *arena, Reader *reader, DataTable *table, Error *error) {
    bool is_text = reader->at[1] <= '3';
    uint64_t width = 0, white = 0;
    table->channels = reader->at[1] == '3' || reader->at[1] == '6' ? 3 : 1;
    reader->at += 2;
    if (!read_decimal(reader, &width) || !read_decimal(reader, &table->rows) || !read_decimal(reader, &white) ||
        !width || !table->rows || !white || white > BRIGHTEST_WHITE)
        return FAIL(error, ERROR_INPUT,
                    "a picture's header needs a width, a height, and a largest value from 1 to 65535");
    pass_comment(reader);
    reader->at += reader->at < reader->end;
    size_t size = is_text || white <= UINT8_MAX ? 1 : 2, left = (size_t)(reader->end - reader->at);
    table->columns = width * (uint64_t)table->channels;
    if (table->rows > left / size / table->columns)
        return FAIL(error, ERROR_INPUT, CUT_SHORT);
    uint64_t count = table->rows * table->columns;
    reader->at += !is_text && left == count * size + 1 && reader->at[-1] == '\r' && reader->at[0] == '\n'; // of Windows
    table->values = ARENA_NEW(arena, double, count);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t value = is_text ? 0 : read_binary(reader, size, true);
        if (is_text && !read_decimal(reader, &value))
            return FAIL(error, ERROR_INPUT,
                        reader->at == reader->end ? CUT_SHORT : M_("a pixel is not a whole number"));
        if (value > white)
            return FAIL(error, ERROR_INPUT, "a pixel is %llu, and the header says that none is above %llu",
                        (unsigned long long)value, (unsigned long long)white);
        table->values[i] = (double)value / (double)white;
    }
    pass_blanks(reader);
    reader->at += reader->at < reader->end && *reader->at == '\x1a'; // how some programs end a text
    return reader->at == reader->end || is_picture(reader) ||
           FAIL(error, ERROR_INPUT, "this file holds more than the pixels that its header counts");
}

typedef struct {
    char kind; // as NumPy has it: b, i, u or f
    size_t size;
    bool is_big_endian, is_fortran;
    uint64_t axes[MOST_AXES], count;
    int axis_count;
} ArrayHeader;

// The header is a Python dictionary.
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\" :") : "";
}

static bool read_type(const char *type, ArrayHeader *header, Error *error) {
    char name[4] = "";
    if (type[0] && strchr("<>|=", type[0]) && strcspn(type, "'\"") == strlen("<f4"))
        memcpy(name, type + 1, 2);
    if (text_word_index("b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8", name) < 0)
        return FAIL(error, ERROR_INPUT, "an array must hold integers or real numbers: convert it with astype");
    header->kind = name[0];
    header->size = name[1] == '8' ? 8 : name[1] == '4' ? 4 : name[1] == '2' ? 2 : 1;
    header->is_big_endian = type[0] == '>';
    return true;
}

static bool read_array_header(Arena *arena, Reader *reader, ArrayHeader *header, Error *error) {
    reader->at += strlen(NPY_START);
    if (reader->end - reader->at < 6) // the version, and the header's length
        return FAIL(error, ERROR_INPUT, CUT_SHORT);
    size_t length = read_binary(reader, (read_binary(reader, 2, false) & 0xff) == 1 ? 2 : 4, false);
    if (length > (size_t)(reader->end - reader->at))
        return FAIL(error, ERROR_INPUT, CUT_SHORT);
    const char *text = arena_copy(arena, (const char *)reader->at, length), *shape = value_of(text, "shape");
    reader->at += length;
    header->is_fortran = text_starts(value_of(text, "fortran_order"), "True");
    header->count = 1;
    Reader axes = {(const unsigned char *)shape + (shape[0] == '('), (const unsigned char *)shape + strlen(shape)};
    for (uint64_t axis = 0; header->axis_count < MOST_AXES && read_decimal(&axes, &axis);) {
        header->axes[header->axis_count++] = axis;
        header->count = header->count * axis < UINT32_MAX ? header->count * axis : UINT32_MAX;
        axes.at += strspn((const char *)axes.at, "L, ");
    }
    if (shape[0] != '(' || *axes.at != ')' || !header->count)
        return FAIL(error, ERROR_INPUT, "an array needs a shape with at least one element");
    return read_type(value_of(text, "descr"), header, error);
}

static double real_of(uint64_t bits, size_t size) {
    if (size == sizeof(double))
        return *(double *)memcpy(&(double){0}, &bits, size);
    if (size == sizeof(float))
        return *(float *)memcpy(&(float){0}, &(uint32_t){(uint32_t)bits}, size);
    return half_to_real((uint16_t)bits);
}

// In Fortran's order the first axis runs fastest.
static uint64_t place_of(const ArrayHeader *header, uint64_t stored) {
    if (!header->is_fortran)
        return stored;
    uint64_t place = 0;
    for (int i = 0; i < header->axis_count; stored /= header->axes[i++])
        place = place * header->axes[i] + stored % header->axes[i];
    return place;
}

static bool read_array(Arena *arena, Reader *reader, DataTable *table, Error *error) {
    ArrayHeader header = {.size = 1};
    if (!read_array_header(arena, reader, &header, error))
        return false;
    if (header.count > (size_t)(reader->end - reader->at) / header.size)
        return FAIL(error, ERROR_INPUT, CUT_SHORT);
    table->columns = header.axis_count ? header.axes[header.axis_count - 1] : 1;
    table->rows = header.count / table->columns;
    table->values = ARENA_NEW(arena, double, header.count);
    for (uint64_t i = 0, sign = (uint64_t)1 << (8 * header.size - 1); i < header.count; i++) {
        uint64_t bits = read_binary(reader, header.size, header.is_big_endian);
        double value = header.kind == 'f'   ? real_of(bits, header.size)
                       : header.kind == 'i' ? (double)(int64_t)((bits ^ sign) - sign)
                                            : (double)bits;
        if (header.kind != 'f' && fabs(value) >= 0x1p53)
            return FAIL(error, ERROR_INPUT, "the integers of an array must lie between -2^53 and 2^53");
        table->values[place_of(&header, i)] = value;
    }
    return true;
}

bool data_file_read(Arena *arena, const char *bytes, size_t size, DataTable *table, Error *error) {
    Reader reader = {(const unsigned char *)bytes, (const unsigned char *)bytes + size};
    *table = (DataTable){0};
    if (size >= strlen(NPY_START) && memcmp(bytes, NPY_START, strlen(NPY_START)) == 0)
        return read_array(arena, &reader, table, error);
    reader.at += size >= strlen("\ufeff") && memcmp(bytes, "\ufeff", strlen("\ufeff")) == 0 ? strlen("\ufeff") : 0;
    return is_picture(&reader) ? read_picture(arena, &reader, table, error)
                               : FAIL(error, ERROR_INPUT, "this is no PGM, PPM or .npy file");
}

static uint64_t fitted(DataFit fit, uint64_t index, uint64_t size, uint64_t table_size) {
    return fit == FIT_SCALE ? (uint64_t)(((unsigned __int128)2 * index + 1) * table_size / size / 2)
                            : index % table_size;
}

double data_table_at(const DataTable *table, DataFit fit, uint64_t rows, uint64_t columns, uint64_t element) {
    uint64_t channels = table->channels ? (uint64_t)table->channels : 1, column = element % columns,
             width = (!rows ? table->rows : 1) * table->columns / channels,
             x = fitted(fit, column / channels, (columns + channels - 1) / channels, width),
             y = !rows ? 0 : fitted(fit, element / columns, rows, table->rows);
    return table->values[y * table->columns + x * channels + column % channels];
}
