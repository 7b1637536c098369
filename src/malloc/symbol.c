/* Reads symbols with `pread`, so that a damaged or replaced file is no more than a failed read. */
#define _GNU_SOURCE
#include "symbol.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

typedef ElfW(Ehdr) file_header;
typedef ElfW(Shdr) section_header;
typedef ElfW(Sym) symbol_entry;

static bool read_at(int file, void *into, size_t size, size_t offset)
{
    return pread(file, into, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const file_header *header, size_t index, section_header *section)
{
    return read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool search_table(int file, const section_header *table, size_t address, symbol_entry *found)
{
    symbol_entry symbols[128];
    for (size_t at = 0; at < table->sh_size; at += sizeof symbols) {
        const size_t size =
            table->sh_size - at < sizeof symbols ? table->sh_size - at : sizeof symbols;
        if (!read_at(file, symbols, size, table->sh_offset + at))
            return false;
        for (size_t i = 0; i < size / sizeof *symbols; i++) {
            *found = symbols[i];
            if (ELF64_ST_TYPE(found->st_info) == STT_FUNC &&
                address - found->st_value < found->st_size)
                return true;
        }
    }
    return false;
}

static bool search_file(int file, size_t address, char *name, size_t capacity, size_t *offset)
{
    file_header header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    section_header table;
    for (size_t i = 0; i < header.e_shnum && read_section(file, &header, i, &table); i++) {
        section_header strings;
        symbol_entry symbol;
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !search_table(file, &table, address, &symbol) ||
            !read_section(file, &header, table.sh_link, &strings))
            continue;
        const ssize_t length =
            pread(file, name, capacity - 1, (off_t)(strings.sh_offset + symbol.st_name));
        name[length > 0 ? length : 0] = '\0';
        *offset = address - symbol.st_value;
        return name[0] != '\0';
    }
    return false;
}

bool hp_symbol_find(const char *path, size_t address, char *name, size_t capacity, size_t *offset)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_found = search_file(file, address, name, capacity, offset);
    close(file);
    return is_found;
}
