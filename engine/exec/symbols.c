#include "exec/symbols.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static void read_table(Arena *arena, Elf *elf, Elf_Scn *section, size_t names, ElfSymbols *symbols) {
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (name && GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            *ARENA_PUSH(arena, symbols->items, symbols->count) =
                (ElfSymbol){arena_string(arena, name), symbol.st_shndx != SHN_UNDEF};
    }
}

static void read_object(Arena *arena, Elf *elf, ElfSymbols *symbols) {
    GElf_Ehdr file;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getehdr(elf, &file) && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == (file.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM))
            read_table(arena, elf, section, header.sh_link, symbols);
}

// A file that is no archive is its own only member.
bool symbols_read(Arena *arena, const char *path, ElfSymbols *symbols, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot be read: %s", strerror(errno));
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ, NULL);
    Elf_Cmd next = ELF_C_READ;
    for (Elf *member; file && (member = elf_begin(descriptor, next, file)); elf_end(member)) {
        read_object(arena, member, symbols);
        next = elf_next(member);
    }
    elf_end(file);
    close(descriptor);
    return true;
}

bool symbols_define(const ElfSymbols *symbols, const char *name) {
    for (int i = 0; i < symbols->count; i++)
        if (symbols->items[i].is_defined && text_is(symbols->items[i].name, name))
            return true;
    return false;
}
