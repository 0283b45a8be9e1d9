#include "dwarf/ptx_dwarf.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_SECTIONS = 16, SYMBOL_SHIFT = 32 };

typedef struct {
    PtxDwarf *info;
    Elf64_Shdr sections[MOST_SECTIONS]; // the first is ELF's empty one
    int section_count;
    Text names;
} Assembler;

static uint64_t *label_of(PtxDwarf *info, const char *name, size_t length) {
    return table_get(&info->labels, (uint64_t)hash_bytes(HASH_START, name, length), sizeof(uint64_t));
}

// A name that is no label is a variable's, and gets a number in the upper half.
static uint64_t term_value(PtxDwarf *info, const char **at, bool labels_are_known) {
    const char *term = *at;
    size_t length = strcspn(term, "+-, \t\r\n");
    *at += length;
    if (isdigit((unsigned char)term[0]))
        return strtoull(term, NULL, 0);
    if (term[0] == '.' || !length || !labels_are_known)
        return 0;
    uint64_t *value = label_of(info, term, length);
    if (!*value) {
        *ARENA_PUSH(&info->labels.arena, info->symbols, info->symbol_count) =
            arena_copy(&info->labels.arena, term, length);
        *value = ((uint64_t)info->symbol_count << SYMBOL_SHIFT) + 1;
    }
    return *value - 1;
}

// data = ".b" bits value {"," value}, where a value is a sum of numbers, labels and names
static void assemble_data(PtxDwarf *info, const char *line, bool labels_are_known) {
    char *end = NULL;
    size_t bytes = strtoul(line + strlen(".b"), &end, 10) / 8;
    for (const char *at = end;
         bytes <= sizeof(uint64_t) && (at += strspn(at, ", \t")) && *at && *at != '\n' && *at != '\r';) {
        uint64_t value = term_value(info, &at, labels_are_known);
        while (*at == '+' || *at == '-')
            value += (*at++ == '-' ? UINT64_MAX : 1) * term_value(info, &at, labels_are_known);
        text_append(&info->image, (const char *)&value, bytes);
    }
}

static Elf64_Shdr *begin_section(Assembler *assembler, const char *name, uint32_t type) {
    Elf64_Shdr *section = &assembler->sections[assembler->section_count++];
    *section = (Elf64_Shdr){.sh_name = (uint32_t)assembler->names.length,
                            .sh_type = type,
                            .sh_offset = assembler->info->image.length,
                            .sh_addralign = 1};
    text_append(&assembler->names, name, strcspn(name, " \t\r\n{"));
    text_append(&assembler->names, "", 1);
    return section;
}

static LocKind loc_after(LocKind before, const char *line) {
    char *after_file = NULL;
    if (!text_starts(line, ".loc") || !isspace((unsigned char)line[strlen(".loc")]))
        return before == LOC_STATED && text_starts(line, "$L__BB") ? LOC_CARRIED : before;
    (void)strtoul(line + strlen(".loc"), &after_file, 10);
    return strtoul(after_file, NULL, 10) ? LOC_STATED : LOC_NONE;
}

// Labels are kept plus 1. A label in the code stands for its line, and one in a section for its offset there.
static void assemble(Assembler *assembler, const char *ptx, bool labels_are_known) {
    PtxDwarf *info = assembler->info;
    Elf64_Shdr *section = NULL;
    LocKind loc = LOC_STATED;
    info->image.length = info->locs.length = assembler->names.length = 0;
    assembler->section_count = 0;
    begin_section(assembler, "", SHT_NULL);
    text_append(&info->image, (const char *)&(Elf64_Ehdr){0}, sizeof(Elf64_Ehdr));
    uint64_t number = 1;
    for (const char *line = ptx, *end = NULL; *line; line = end + (*end != '\0'), number++) {
        end = strchrnul(line, '\n');
        line += strspn(line, " \t");
        loc = loc_after(loc, line);
        text_append(&info->locs, &(char){(char)loc}, 1);
        if (text_starts(line, ".section") && assembler->section_count < MOST_SECTIONS - 1)
            section = begin_section(assembler, line + strlen(".section") + strspn(line + strlen(".section"), " \t"),
                                    SHT_PROGBITS);
        else if (section && text_starts(line, ".b"))
            assemble_data(info, line, labels_are_known);
        else if (line[0] == '$' && end[-1] == ':')
            *label_of(info, line, (size_t)(end - 1 - line)) = 1 + (section ? section->sh_size : number);
        if (section)
            section->sh_size = info->image.length - section->sh_offset;
        section = line[0] == '}' ? NULL : section;
    }
}

void ptx_dwarf_open(PtxDwarf *info, const char *ptx) {
    *info = (PtxDwarf){0};
    Assembler assembler = {.info = info};
    assemble(&assembler, ptx, false);
    assemble(&assembler, ptx, true);
    Elf64_Shdr *names = begin_section(&assembler, ".shstrtab", SHT_STRTAB);
    names->sh_size = assembler.names.length;
    text_append(&info->image, assembler.names.data, assembler.names.length);
    text_append(&info->image, (const char *)&(uint64_t){0}, -info->image.length % sizeof(uint64_t));
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_version = EV_CURRENT,
                         .e_shoff = info->image.length,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = (uint16_t)assembler.section_count,
                         .e_shstrndx = (uint16_t)(assembler.section_count - 1)};
    text_append(&info->image, (const char *)assembler.sections, (size_t)assembler.section_count * sizeof(Elf64_Shdr));
    memcpy(info->image.data, &header, sizeof header);
    text_free(&assembler.names);
    elf_version(EV_CURRENT);
    info->elf = elf_memory(info->image.data, info->image.length);
    info->dwarf = info->elf ? dwarf_begin_elf(info->elf, DWARF_C_READ, NULL) : NULL;
}

void ptx_dwarf_close(PtxDwarf *info) {
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    text_free(&info->image);
    text_free(&info->locs);
    table_free(&info->labels);
}

// A register's number is its name, a byte for each letter.
bool ptx_dwarf_next_home(const PtxDwarf *info, Dwarf_Die *variable, ptrdiff_t *next, VariableHome *home) {
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    *home = (VariableHome){0};
    *next = dwarf_getlocations(dwarf_attr(variable, DW_AT_location, &attribute), *next, &base, &home->first_line,
                               &home->end_line, &steps, &count);
    if (*next <= 0)
        return false;
    uint64_t number = count ? steps->number : 0, symbol = number >> SYMBOL_SHIFT;
    for (int shift = 56, length = 0; count == 1 && steps->atom == DW_OP_regx && shift >= 0; shift -= 8)
        length += (home->name[length] = (char)(number >> shift)) != '\0';
    if (count && steps->atom == DW_OP_addr && symbol >= 1 && symbol <= (uint64_t)info->symbol_count) {
        home->symbol = info->symbols[symbol - 1];
        home->offset = (uint32_t)number + (count > 1 && steps[1].atom == DW_OP_plus_uconst ? steps[1].number : 0);
    }
    return true;
}

bool ptx_dwarf_find(const PtxDwarf *info, Dwarf_Die *top, DieTest *test, void *context, Dwarf_Die *found) {
    Dwarf_Die child;
    if (!top) {
        for (Dwarf_CU *unit = NULL;
             info->dwarf && dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &child, NULL) == 0;)
            if (ptx_dwarf_find(info, &child, test, context, found))
                return true;
        return false;
    }
    EACH_CHILD(child, top) {
        *found = child;
        if (test(info, &child, context) || ptx_dwarf_find(info, &child, test, context, found))
            return true;
    }
    return false;
}

const char *die_symbol(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    if (dwarf_tag(function) != DW_TAG_subprogram || !dwarf_hasattr(function, DW_AT_low_pc))
        return "";
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
    name = name ? name : dwarf_diename(function);
    return name ? name : "";
}
