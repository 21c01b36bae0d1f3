// Assembles the .section directives of PTX into an ELF file in memory.
#include "grader/diagnosis/debug_info.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_SYMBOL (UINT64_C(1) << 40)

enum { MAX_DEPTH = 64 };

Dwarf_Addr debug_info_address(const struct debug_info *info, const char *name)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(info->addresses, name));
}

const char *debug_info_name(const struct debug_info *info, Dwarf_Addr address)
{
    return g_hash_table_lookup(info->names, GSIZE_TO_POINTER(address));
}

const char *debug_info_file(const struct debug_info *info, Dwarf_Word number)
{
    return g_hash_table_lookup(info->files, GSIZE_TO_POINTER(number));
}

static Dwarf_Addr define(struct debug_info *info, const char *name, Dwarf_Addr address)
{
    if (debug_info_address(info, name))
        return debug_info_address(info, name);
    char *key = g_strdup(name);
    g_hash_table_insert(info->addresses, key, GSIZE_TO_POINTER(address));
    g_hash_table_insert(info->names, GSIZE_TO_POINTER(address), key);
    return address;
}

// A number, a symbol, or the start of a section with an offset.
static uint64_t evaluate(struct debug_info *info, const char *item)
{
    if (g_ascii_isdigit(*item) || *item == '-')
        return strtoull(item, NULL, 0);
    if (*item == '.')
        return strtoull(item + strcspn(item, "+"), NULL, 0);
    return define(info, item, FIRST_SYMBOL + g_hash_table_size(info->addresses));
}

// `line` is ".b8 1,2,3" or the like. Both the host and the device are little-endian.
static void assemble(struct debug_info *info, char *line)
{
    char *rest;
    unsigned long bytes = strtoul(line + strlen(".b"), &rest, 10) / 8;
    for (char *item; bytes <= sizeof(uint64_t) && (item = strtok_r(rest, ", \t", &rest));) {
        uint64_t value = evaluate(info, item);
        g_byte_array_append(info->image, (const guint8 *)&value, (unsigned)bytes);
    }
}

static void begin_section(const struct debug_info *info, GArray *sections, GString *names,
                          const char *name)
{
    Elf64_Shdr section = {(Elf64_Word)names->len, SHT_PROGBITS, .sh_offset = info->image->len};
    g_string_append_len(names, name, (gssize)strcspn(name, " \t{"));
    g_string_append_c(names, '\0');
    g_array_append_val(sections, section);
}

static void read_lines(struct debug_info *info, char *text, GArray *sections, GString *names)
{
    for (char *rest = text, *line; (line = strtok_r(rest, "\n", &rest));) {
        line = g_strchomp(line + strspn(line, " \t"));
        if (g_str_has_prefix(line, ".section")) {
            begin_section(info, sections, names, g_strchug(line + strlen(".section")));
        } else if (sections->len > 1 && g_str_has_prefix(line, ".b")) {
            assemble(info, line);
        } else if (g_str_has_prefix(line, ".file") && strchr(line, '"')) {
            const char *path = strchr(line, '"') + 1;
            g_hash_table_insert(info->files,
                                GSIZE_TO_POINTER(strtoul(line + strlen(".file"), NULL, 10)),
                                g_strndup(path, strcspn(path, "\"")));
        } else if (g_str_has_suffix(line, ":")) {
            line[strlen(line) - 1] = '\0';
            define(info, line, (Dwarf_Addr)(line - text));
        }
    }
}

static void finish_image(const struct debug_info *info, GArray *sections, GString *names)
{
    begin_section(info, sections, names, ".shstrtab");
    g_byte_array_append(info->image, (const guint8 *)names->str, (unsigned)names->len);
    Elf64_Shdr *section = &g_array_index(sections, Elf64_Shdr, 0);
    section[sections->len - 1].sh_type = SHT_STRTAB;
    for (unsigned i = 1; i < sections->len; i++)
        section[i].sh_size = (i + 1 < sections->len ? section[i + 1].sh_offset : info->image->len) -
                             section[i].sh_offset;
    g_byte_array_set_size(info->image, (info->image->len + 7) / 8 * 8);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = EM_CUDA,
        .e_version = EV_CURRENT,
        .e_shoff = info->image->len,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof *section,
        .e_shnum = (Elf64_Half)sections->len,
        .e_shstrndx = (Elf64_Half)(sections->len - 1),
    };
    g_byte_array_append(info->image, (const guint8 *)section, sections->len * sizeof *section);
    memcpy(info->image->data, &header, sizeof header);
}

struct debug_info *debug_info_read(const char *ptx)
{
    struct debug_info *info = g_new(struct debug_info, 1);
    *info = (struct debug_info){
        .addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .names = g_hash_table_new(NULL, NULL),
        .files = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .image = g_byte_array_set_size(g_byte_array_new(), sizeof(Elf64_Ehdr)),
    };
    // ELF begins both with an empty entry.
    g_autoptr(GArray) sections = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Elf64_Shdr)), 1);
    g_autoptr(GString) names = g_string_new_len("", 1);
    g_autofree char *text = g_strdup(ptx);
    read_lines(info, text, sections, names);
    finish_image(info, sections, names);

    elf_version(EV_CURRENT);
    info->elf = elf_memory((char *)info->image->data, info->image->len);
    info->dwarf = info->elf ? dwarf_begin_elf(info->elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CU *unit;
    if (info->dwarf &&
        dwarf_get_units(info->dwarf, NULL, &unit, NULL, NULL, &info->unit, NULL) == 0)
        return info;
    debug_info_free(info);
    return NULL;
}

void debug_info_free(void *data)
{
    struct debug_info *info = data;
    if (!info)
        return;
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    g_byte_array_unref(info->image);
    g_hash_table_unref(info->files);
    g_hash_table_unref(info->names);
    g_hash_table_unref(info->addresses);
    g_free(info);
}

bool die_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

Dwarf_Word die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word fallback)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                       : fallback;
}

bool die_member_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(member, DW_AT_data_member_location, &attribute) ||
        dwarf_getlocation(&attribute, &steps, &count) != 0 || count != 1 ||
        steps->atom != DW_OP_plus_uconst)
        return false;
    *offset = steps->number;
    return true;
}

static bool find_scopes(Dwarf_Die *outer, Dwarf_Addr address, GArray *scopes, unsigned depth)
{
    FOR_EACH_CHILD(child, outer)
    {
        bool holds = dwarf_haspc(&child, address) > 0;
        if (holds)
            g_array_append_val(scopes, child);
        bool may_hold = holds || !dwarf_hasattr(&child, DW_AT_low_pc);
        if ((may_hold && depth < MAX_DEPTH && find_scopes(&child, address, scopes, depth + 1)) ||
            holds)
            return true;
    }
    return false;
}

GArray *die_scopes(Dwarf_Die *outer, Dwarf_Addr address)
{
    GArray *scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    find_scopes(outer, address, scopes, 0);
    return scopes;
}

bool location_register(const Dwarf_Op *steps, size_t count, char name[REGISTER_NAME_BYTES])
{
    if (count != 1 || steps->atom != DW_OP_regx)
        return false;
    memset(name, 0, REGISTER_NAME_BYTES);
    for (size_t i = 0; i < sizeof steps->number; i++)
        name[i] = (char)(steps->number >> 8 * i);
    g_strreverse(name);
    return true;
}
