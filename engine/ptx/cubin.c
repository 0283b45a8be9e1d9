#include "ptx/cubin.h"

#include <gelf.h>

// An entry of .nv.info. Those with a size have that many bytes after them.
typedef struct {
    uint8_t format, attribute;
    uint16_t size;
} InfoHeader;

enum { FORMAT_WITH_SIZE = 4, INFO_FRAME = 0x11, INFO_REGISTERS = 0x2f };

size_t elf_size(const void *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
           segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections > segments ? sections : segments;
}

// libelf wants memory that it may write.
static Elf *open_copy(Arena *arena, const void *image, size_t size) {
    elf_version(EV_CURRENT);
    return elf_memory(arena_copy(arena, image, size), size);
}

// The contents of the next section whose name has this start, or NULL. `section` begins as NULL.
static const Elf_Data *next_section(Elf *elf, const char *start, Elf_Scn **section) {
    size_t names = 0;
    GElf_Shdr header;
    while (elf_getshdrstrndx(elf, &names) == 0 && (*section = elf_nextscn(elf, *section))) {
        const char *name = gelf_getshdr(*section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const Elf_Data *data = name && text_starts(name, start) ? elf_getdata(*section, NULL) : NULL;
        if (data && data->d_buf)
            return data;
    }
    return NULL;
}

const void *object_fat_binary(Arena *arena, const void *image, size_t *size) {
    Elf *elf = open_copy(arena, image, *size);
    const Elf_Data *data = next_section(elf, "__nv_relfatbin", &(Elf_Scn *){NULL});
    data = data ? data : next_section(elf, ".nv_fatbin", &(Elf_Scn *){NULL});
    const void *found = data ? arena_copy(arena, data->d_buf, *size = data->d_size) : NULL;
    elf_end(elf);
    return found;
}

int cubin_ptx(Arena *arena, const void *image, size_t size, const char ***texts) {
    Elf *elf = open_copy(arena, image, size);
    Elf_Scn *section = NULL;
    int count = 0;
    for (const Elf_Data *data; (data = next_section(elf, ".nv_debug_ptx_txt", &section));) {
        char *text = arena_copy(arena, data->d_buf, data->d_size);
        for (size_t i = 0; i < data->d_size; i++)
            if (!text[i])
                text[i] = '\n';
        *ARENA_PUSH(arena, *texts, count) = text;
    }
    elf_end(elf);
    return count;
}

static const char *symbol_name(Elf *elf, uint32_t index) {
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    GElf_Sym symbol;
    return next_section(elf, ".symtab", &section) && gelf_getshdr(section, &header) &&
                   gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol)
               ? elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

void cubin_report(const void *image, size_t size, Text *report) {
    Arena arena = {0};
    Elf *elf = open_copy(&arena, image, size);
    Elf_Scn *section = NULL;
    for (const Elf_Data *data; (data = next_section(elf, ".nv.info", &section));) {
        struct {
            InfoHeader header;
            uint32_t symbol, value;
        } entry;
        for (size_t at = 0; at + sizeof entry <= data->d_size;) {
            memcpy(&entry, (const char *)data->d_buf + at, sizeof entry);
            at += sizeof entry.header + (entry.header.format == FORMAT_WITH_SIZE ? entry.header.size : 0);
            const char *name = entry.header.format == FORMAT_WITH_SIZE ? symbol_name(elf, entry.symbol) : NULL;
            if (name && entry.header.attribute == INFO_REGISTERS)
                text_format(report, "entry function '%s'\nUsed %u registers\n", name, entry.value);
            if (name && entry.header.attribute == INFO_FRAME)
                text_format(report, "Function properties for %s\n%u bytes stack frame\n", name, entry.value);
        }
    }
    elf_end(elf);
    arena_free(&arena);
}
