#include "grader/debugger/symbols/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/protocol/channel.h"
#include "grader/support/text.h"

static void type_free(void *data)
{
    struct type *type = data;
    g_free(type->name);
    g_clear_pointer(&type->members, g_array_unref);
    g_clear_pointer(&type->enumerators, g_array_unref);
    g_free(type);
}

struct types types_new(void)
{
    return (struct types){g_ptr_array_new_with_free_func(type_free), g_hash_table_new(NULL, NULL)};
}

void types_clear(struct types *types)
{
    g_ptr_array_unref(types->all);
    g_hash_table_unref(types->known);
}

// Takes over the name.
static struct type *keep(struct types *types, struct type type, char *name)
{
    struct type *kept = g_memdup2(&type, sizeof type);
    kept->name = name;
    if (kept->members)
        g_array_ref(kept->members);
    if (kept->enumerators)
        g_array_ref(kept->enumerators);
    g_ptr_array_add(types->all, kept);
    return kept;
}

static const struct type *indirect(struct types *types, const struct type *target,
                                   enum type_kind kind)
{
    const char *sign = kind == KIND_POINTER ? "*" : "&";
    size_t stem = strcspn(target->name, "[");
    char *name =
        target->kind == KIND_ARRAY
            ? g_strdup_printf("%.*s(%s)%s", (int)stem, target->name, sign, target->name + stem)
            : g_strconcat(target->name, g_str_has_suffix(target->name, "*") ? "" : " ", sign, NULL);
    return keep(types, (struct type){kind, .bytes = sizeof(uint64_t), .target = target}, name);
}

const struct type *type_pointer_to(struct types *types, const struct type *target)
{
    return indirect(types, target, KIND_POINTER);
}

const struct type *type_array_of(struct types *types, const struct type *element, uint64_t count)
{
    size_t stem = strcspn(element->name, "[");
    g_autofree char *digits = count ? g_strdup_printf("%" PRIu64, count) : g_strdup("");
    return keep(types,
                (struct type){KIND_ARRAY, .bytes = count * element->bytes, .target = element,
                              .count = count},
                g_strdup_printf("%.*s%s[%s]%s", (int)stem, element->name,
                                element->kind == KIND_ARRAY ? "" : " ", digits,
                                element->name + stem));
}

static const struct type *make_uint3(struct types *types)
{
    struct type *type = keep(types, (struct type){KIND_STRUCT, .bytes = 12}, g_strdup("uint3"));
    type->members = g_array_new(FALSE, FALSE, sizeof(struct member));
    static const char *const axes[] = {"x", "y", "z"};
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++)
        g_array_append_val(
            type->members,
            ((struct member){axes[i], type_named(types, "unsigned int"), .offset = 4 * i}));
    return type;
}

// clang-format off
#define INTEGER(size, sign) {KIND_INTEGER, .bytes = (size), .is_signed = (sign)}
#define REAL(size, which) {KIND_REAL, .bytes = (size), .real = (which)}
static const struct {
    const char *pattern;
    struct type type;
} BUILT_IN[] = {
    {"void", {KIND_VOID, .bytes = 1}},
    {"bool", {KIND_INTEGER, .bytes = 1, .is_bool = true}},
    {"char", {KIND_INTEGER, .bytes = 1, .is_signed = true, .is_character = true}},
    {"signed char|int8_t", INTEGER(1, true)},
    {"unsigned char|uint8_t", INTEGER(1, false)},
    {"(signed )?short( int)?|int16_t", INTEGER(2, true)},
    {"unsigned short( int)?|uint16_t", INTEGER(2, false)},
    {"(signed )?int|signed|int32_t", INTEGER(4, true)},
    {"unsigned( int)?|uint32_t", INTEGER(4, false)},
    {"(signed )?long( long)?( int)?|int64_t|ptrdiff_t", INTEGER(8, true)},
    {"unsigned long( long)?( int)?|uint64_t|size_t|uintptr_t", INTEGER(8, false)},
    {"(__)?half", REAL(2, ELEMENT_F16)},
    {"(__)?nv_bfloat16", REAL(2, ELEMENT_BF16)},
    {"float", REAL(4, ELEMENT_F32)},
    {"double", REAL(8, ELEMENT_F64)},
};
// clang-format on

const struct type *type_named(struct types *types, const char *name)
{
    void *key = (void *)g_intern_string(name);
    const struct type *type = NULL;
    if (g_hash_table_lookup_extended(types->known, key, NULL, (void **)&type))
        return type;
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_IN) && !type; i++) {
        g_autofree char *whole = g_strconcat("^(", BUILT_IN[i].pattern, ")$", NULL);
        if (text_matches(whole, name))
            type = keep(types, BUILT_IN[i].type, g_strdup(name));
    }
    if (g_str_equal(name, "uint3"))
        type = make_uint3(types);
    g_hash_table_insert(types->known, key, (void *)type);
    return type;
}

const struct type *type_of(struct types *types, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type)
               ? type_from_die(types, &type)
               : type_named(types, "void");
}

static const struct type *read_array(struct types *types, Dwarf_Die *die)
{
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Dwarf_Word));
    FOR_EACH_CHILD(range, die)
    {
        Dwarf_Word count =
            die_number(&range, DW_AT_count, die_number(&range, DW_AT_upper_bound, UINT64_MAX) + 1);
        g_array_prepend_val(counts, count);
    }
    const struct type *type = type_of(types, die);
    for (unsigned i = 0; i < counts->len; i++)
        type = type_array_of(types, type, g_array_index(counts, Dwarf_Word, i));
    return type;
}

static void read_members(struct types *types, struct type *type, Dwarf_Die *die)
{
    FOR_EACH_CHILD(child, die)
    {
        int tag = dwarf_tag(&child);
        struct member member = {tag == DW_TAG_member ? dwarf_diename(&child) : NULL,
                                .bit_count = (unsigned)die_number(&child, DW_AT_bit_size, 0)};
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            !die_member_offset(&child, &member.offset))
            continue;
        // nvcc makes a base class a member, with a name like this.
        member.name = member.name && *member.name && !g_str_has_prefix(member.name, "__b_")
                          ? member.name
                          : NULL;
        member.type = type_of(types, &child);
        // DWARF 2 counts from the most significant bit.
        if (member.bit_count)
            member.first_bit = (unsigned)(8 * member.type->bytes - member.bit_count -
                                          die_number(&child, DW_AT_bit_offset, 0));
        g_array_append_val(type->members, member);
    }
}

const char *die_full_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (!name || !g_str_has_prefix(name, "_Z"))
        return name;
    char *full = symbol_short_name(name);
    g_autofree char *plain = text_capture("^(?:_INTERNAL_\\w+::)?(.*)", full);
    free(full);
    return g_intern_string(plain);
}

static void read_enumerators(struct type *type, Dwarf_Die *die)
{
    type->enumerators = g_array_new(FALSE, FALSE, sizeof(struct enumerator));
    type->is_signed = true;
    FOR_EACH_CHILD(child, die)
    {
        struct enumerator one = {die_full_name(&child), die_number(&child, DW_AT_const_value, 0)};
        g_array_append_val(type->enumerators, one);
    }
}

static const struct type *read_named(struct types *types, Dwarf_Die *die, const char *name)
{
    int tag = dwarf_tag(die);
    const struct type *built_in = type_named(types, name);
    if (built_in)
        return built_in;
    struct type *type =
        keep(types, (struct type){KIND_INTEGER, .bytes = die_number(die, DW_AT_byte_size, 0)},
             g_strdup(name));
    // A structure may point to itself.
    g_hash_table_insert(types->known, die->addr, type);
    Dwarf_Word encoding = die_number(die, DW_AT_encoding, 0);
    type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    if (tag == DW_TAG_enumeration_type) {
        read_enumerators(type, die);
    } else if (tag != DW_TAG_base_type || type->bytes > sizeof(uint64_t)) {
        type->kind = KIND_STRUCT;
        type->members = g_array_new(FALSE, FALSE, sizeof(struct member));
        read_members(types, type, die);
    }
    return type;
}

static const struct type *qualified(struct types *types, Dwarf_Die *die, const char *word)
{
    const struct type *plain = type_of(types, die);
    return keep(types, *plain,
                plain->kind == KIND_POINTER ? g_strconcat(plain->name, " ", word, NULL)
                                            : g_strconcat(word, " ", plain->name, NULL));
}

static const struct type *read_type(struct types *types, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die) ? die_full_name(die) : "{...}";
    switch (dwarf_tag(die)) {
    case DW_TAG_typedef:
        return keep(types, *type_of(types, die), g_strdup(name));
    case DW_TAG_const_type:
        return qualified(types, die, "const");
    case DW_TAG_volatile_type:
        return qualified(types, die, "volatile");
    case DW_TAG_restrict_type:
        return type_of(types, die);
    case DW_TAG_pointer_type:
        return type_pointer_to(types, type_of(types, die));
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return indirect(types, type_of(types, die), KIND_REFERENCE);
    case DW_TAG_array_type:
        return read_array(types, die);
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return read_named(types, die, name);
    default:
        return type_named(types, "void");
    }
}

const struct type *type_from_die(struct types *types, Dwarf_Die *die)
{
    const struct type *type = g_hash_table_lookup(types->known, die->addr);
    if (!type)
        g_hash_table_insert(types->known, die->addr, (void *)(type = read_type(types, die)));
    return type;
}
