// The DWARF that the PTX of a -G build carries, for libdw to read. PTX has no addresses, so each
// label gets its offset in the text, and each other symbol a number beyond all of those.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

struct debug_info {
    Dwarf_Die unit;
    GHashTable *addresses; // of labels and symbols, by name
    GHashTable *names;     // the reverse
    GHashTable *files;     // paths, by the number that .file gives them
    GByteArray *image;
    Elf *elf;
    Dwarf *dwarf;
};

// NULL if the text has none.
struct debug_info *debug_info_read(const char *ptx);
void debug_info_free(void *info);

// These give 0, NULL and NULL for what is not there.
Dwarf_Addr debug_info_address(const struct debug_info *info, const char *name);
const char *debug_info_name(const struct debug_info *info, Dwarf_Addr address);
const char *debug_info_file(const struct debug_info *info, Dwarf_Word number);

// The type of a variable, a member, a pointer or an array, without typedefs and qualifiers.
bool die_type(Dwarf_Die *die, Dwarf_Die *type);
Dwarf_Word die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word fallback);
// Of a member or a base class. False for a static member.
bool die_member_offset(Dwarf_Die *member, Dwarf_Word *offset);

// The functions and the blocks within `outer` that hold an address: Dwarf_Die, outermost first.
GArray *die_scopes(Dwarf_Die *outer, Dwarf_Addr address);

enum { REGISTER_NAME_BYTES = sizeof(Dwarf_Word) + 1 };

// Whether a location is a register. The bytes of its number spell its name.
bool location_register(const Dwarf_Op *steps, size_t count, char name[REGISTER_NAME_BYTES]);

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared here
#define FOR_EACH_CHILD(child, parent)                                                  \
    for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
         child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)
// NOLINTEND(bugprone-macro-parentheses)
