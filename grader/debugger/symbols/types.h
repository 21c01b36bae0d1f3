// The types of device code, as expressions and printing need them.
#pragma once

#include <stdint.h>

#include "grader/diagnosis/debug_info.h"
#include "grader/sets/set.h"

enum type_kind {
    KIND_VOID,
    KIND_INTEGER, // also bool, characters and enumerations
    KIND_REAL,
    KIND_POINTER,
    KIND_REFERENCE,
    KIND_ARRAY,
    KIND_STRUCT,
};

struct member {
    const char *name; // NULL for a base class or an anonymous union
    const struct type *type;
    uint64_t offset;
    unsigned first_bit, bit_count; // of a bit field
};

struct enumerator {
    const char *name;
    uint64_t bits;
};

struct type {
    enum type_kind kind;
    char *name; // as C spells it
    uint64_t bytes;
    bool is_signed, is_bool, is_character;
    enum element_type real;    // which one
    const struct type *target; // of a pointer, a reference or an array
    uint64_t count;            // of an array; 0 if it is not declared
    GArray *members, *enumerators;
};

// Owns all that the functions below return.
struct types {
    GPtrArray *all;
    GHashTable *known; // by the address of a DIE
};

struct types types_new(void);
void types_clear(struct types *types);

// With its namespaces, and in an `enum class` with that. nvcc writes such names mangled.
const char *die_full_name(Dwarf_Die *die);

// That of a variable, a member or a function.
const struct type *type_of(struct types *types, Dwarf_Die *die);
const struct type *type_from_die(struct types *types, Dwarf_Die *die);
const struct type *type_pointer_to(struct types *types, const struct type *target);
const struct type *type_array_of(struct types *types, const struct type *element, uint64_t count);

// One of C's or CUDA's own, such as "unsigned long" or "uint3"; otherwise NULL.
const struct type *type_named(struct types *types, const char *name);

static inline bool type_is_number(const struct type *type)
{
    return type->kind == KIND_INTEGER || type->kind == KIND_REAL;
}

static inline bool type_is_scalar(const struct type *type)
{
    return type_is_number(type) || type->kind == KIND_POINTER;
}
