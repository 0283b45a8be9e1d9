// An opcode's modifiers. Each decoder takes those that it understands, and any that is left makes the instruction
// unknown.
#include "sim/decoder.h"

#include <stdarg.h>
#include <stdio.h>

void decoder_lacks(Decoder *decoder, const char *format, ...) {
    Text what = {0};
    va_list arguments;
    va_start(arguments, format);
    message_pack(&what, true, format, arguments);
    va_end(arguments);
    if (!decoder->lacking)
        decoder->lacking = arena_string(decoder->arena, what.data);
    text_free(&what);
}

void decoder_lacks_instruction(Decoder *decoder) {
    decoder_lacks(decoder, "the instruction %s", decoder->statement->opcode);
}

void opcode_split(Decoder *decoder) {
    snprintf(decoder->opcode, sizeof decoder->opcode, "%s", decoder->statement->opcode);
    char *rest = decoder->opcode;
    for (decoder->part_count = 0; rest && decoder->part_count < MOST_OPCODE_PARTS;)
        decoder->parts[decoder->part_count++] = strsep(&rest, ".");
    if (rest)
        decoder_lacks_instruction(decoder);
}

static void remove_part(Decoder *decoder, int index) {
    for (decoder->part_count--; index < decoder->part_count; index++)
        decoder->parts[index] = decoder->parts[index + 1];
}

int opcode_take_any(Decoder *decoder, const char *parts) {
    for (int i = 0; i < decoder->part_count; i++) {
        int which = text_word_index(parts, decoder->parts[i]);
        if (which >= 0) {
            remove_part(decoder, i);
            return which;
        }
    }
    return -1;
}

const char *opcode_take_name(Decoder *decoder, const Opcode *opcode) {
    char *names = arena_string(&decoder->scratch, opcode->names);
    for (const char *name; opcode->names[0] && (name = strsep(&names, " "));) {
        if (!statement_is(decoder->statement, name))
            continue;
        for (const char *part = name; part; part = strchr(part + 1, '.'))
            remove_part(decoder, 0);
        return name;
    }
    return decoder->parts[0];
}

bool opcode_take(Decoder *decoder, const char *part) {
    return opcode_take_any(decoder, part) >= 0;
}

PtxType opcode_take_type(Decoder *decoder) {
    for (int i = decoder->part_count - 1; i >= 0; i--) {
        PtxType type = ptx_type_named(decoder->parts[i]);
        if (type != PTX_none) {
            remove_part(decoder, i);
            return type;
        }
    }
    decoder_lacks_instruction(decoder);
    return PTX_u32;
}

PtxSpace opcode_take_space(Decoder *decoder) {
    if (opcode_take(decoder, "shared::cta shared::cluster"))
        return PTX_SHARED;
    if (opcode_take(decoder, "param::entry param::func"))
        return PTX_PARAM;
    return (PtxSpace)(opcode_take_any(decoder, "global const shared local param") + 1);
}

Label opcode_rest(Decoder *decoder) {
    Label rest = {{0}};
    for (int i = 0; i < decoder->part_count; i++) {
        const char *part = decoder->parts[i];
        bool bits = ptx_type_kind(ptx_type_named(part)) == 'b';
        size_t length = strlen(rest.text);
        snprintf(rest.text + length, sizeof rest.text - length, "%s%s%s", i ? "." : "", bits ? "u" : "", part + bits);
    }
    decoder->part_count = 0;
    return rest;
}
