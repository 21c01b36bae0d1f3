#include "grader/diagnosis/shapes.h"

#include <inttypes.h>
#include <string.h>

#include "grader/diagnosis/debug_info.h"
#include "grader/support/text.h"

enum { MAX_DIMENSIONS = 8, MAX_DEPTH = 32 };

#define ELEMENT_PATTERN "`(\\w+)\\[-?\\d+\\]`"

static bool is_wanted(const struct finding *finding, const struct source *source)
{
    g_autofree char *name = text_capture(ELEMENT_PATTERN, finding->message);
    if (!finding->element_bytes || !finding->buffer || !name)
        return false;
    // The optimiser may read several small elements as one, so only words are sure to be counted
    // as they are declared.
    g_autofree char *plain = g_strdup_printf(
        "\\b(int|unsigned|float|u?int32_t)\\s+%s\\s*(\\[[^][;]*\\])?\\s*[;,=]", name);
    g_autofree char *other = g_strdup_printf("\\b%s\\s*\\[[^][;]*\\]\\s*[[.]", name);
    return finding->element_bytes != 4 || !source_mentions(source, plain) ||
           source_mentions(source, other);
}

bool shapes_are_wanted(const struct diagnosis *diagnosis)
{
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        if (is_wanted(diagnosis->findings->pdata[i], diagnosis->source))
            return true;
    return false;
}

struct shape {
    unsigned rank;
    int64_t counts[MAX_DIMENSIONS];
    Dwarf_Die element;
    int64_t element_bytes;
};

// What is no array has rank 0. A row's type may be an array in its turn, through a typedef.
static bool read_shape(Dwarf_Die type, struct shape *shape)
{
    *shape = (struct shape){0};
    for (unsigned depth = 0; dwarf_tag(&type) == DW_TAG_array_type; depth++) {
        FOR_EACH_CHILD(range, &type)
        {
            Dwarf_Word count =
                die_number(&range, DW_AT_count, die_number(&range, DW_AT_upper_bound, -1) + 1);
            if (shape->rank == MAX_DIMENSIONS || count < 1 || count > UINT32_MAX)
                return false;
            shape->counts[shape->rank++] = (int64_t)count;
        }
        if (depth == MAX_DIMENSIONS || !die_type(&type, &type))
            return false;
    }
    Dwarf_Word bytes;
    if (dwarf_aggregate_size(&type, &bytes) != 0 || bytes < 1 || bytes > UINT32_MAX)
        return false;
    shape->element = type;
    shape->element_bytes = (int64_t)bytes;
    return true;
}

// Below 0, division rounds towards 0: one before the start is t[0][-1], and a row t[-1][0].
static void append_indices(GString *text, const struct shape *shape, int64_t offset)
{
    int64_t index =
        (offset < 0 ? offset - shape->element_bytes + 1 : offset) / shape->element_bytes;
    gssize start = (gssize)text->len;
    for (unsigned i = shape->rank; i-- > 0; index /= shape->counts[i]) {
        g_autofree char *part =
            g_strdup_printf("[%" PRId64 "]", i ? index % shape->counts[i] : index);
        g_string_insert(text, start, part);
    }
}

static void append_member(GString *text, Dwarf_Die *type, Dwarf_Word offset, unsigned depth)
{
    if (depth == MAX_DEPTH || dwarf_tag(type) == DW_TAG_union_type)
        return;
    FOR_EACH_CHILD(member, type)
    {
        Dwarf_Word start, bytes;
        Dwarf_Die member_type;
        struct shape shape;
        if (!die_member_offset(&member, &start) || !die_type(&member, &member_type) ||
            dwarf_aggregate_size(&member_type, &bytes) != 0 || offset - start >= bytes ||
            !read_shape(member_type, &shape))
            continue;
        // Names such as __half's `__x`, and those that nvcc gives base classes, are not the user's.
        const char *name = dwarf_diename(&member);
        if (name && g_str_has_prefix(name, "__") && !g_str_has_prefix(name, "__b_"))
            return;
        if (name && !g_str_has_prefix(name, "__"))
            g_string_append_printf(text, ".%s", name);
        append_indices(text, &shape, (int64_t)(offset - start));
        append_member(text, &shape.element, (offset - start) % (Dwarf_Word)shape.element_bytes,
                      depth + 1);
        return;
    }
}

static char *replace_first(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, &end))
        return g_strdup(text);
    return g_strdup_printf("%.*s%s%s", start, text, replacement, text + end);
}

static char *reword(const struct finding *finding, Dwarf_Die *variable)
{
    Dwarf_Die type;
    struct shape shape;
    bool is_outside = finding->kind == FINDING_OUT_OF_BOUNDS;
    if (!die_type(variable, &type) || !read_shape(type, &shape) || (is_outside && !shape.rank))
        return g_strdup(finding->message);
    g_autofree char *name = text_capture(ELEMENT_PATTERN, finding->message);
    g_autoptr(GString) element = g_string_new("`"), count = g_string_new("its ");
    append_indices(g_string_append(element, name), &shape, finding->element_offset);
    if (!is_outside)
        append_member(element, &shape.element,
                      (Dwarf_Word)(finding->element_offset % shape.element_bytes), 0);
    for (unsigned i = 0; i < shape.rank; i++)
        g_string_append_printf(count, "%s%" PRId64, i ? " x " : "", shape.counts[i]);
    g_string_append(count, shape.rank == 1 && shape.counts[0] == 1 ? " element" : " elements");
    g_autofree char *message =
        replace_first(finding->message, ELEMENT_PATTERN, g_string_append_c(element, '`')->str);
    return replace_first(message, "\\bits \\d+ elements?", count->str);
}

// The symbol of what is private to a file holds a hash that differs from one compile to the next.
static char *without_hashes(const char *symbol)
{
    g_autoptr(GRegex) hash = g_regex_new(
        "(?<=_GLOBAL__N__|_INTERNAL_)[0-9a-f]{8}_\\w+?_cu_[0-9a-f]{8}", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(hash, symbol, -1, 0, "", 0, NULL);
}

struct lookup {
    const struct finding *finding;
    const struct debug_info *info;
    char *symbol;
    bool is_cut;          // a record has room for only so much of it
    GHashTable *messages; // one for each type that a variable with this symbol has
};

static bool is_match(const struct lookup *lookup, Dwarf_Die *variable)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 ||
        steps->atom != DW_OP_addr || !debug_info_name(lookup->info, steps->number))
        return false;
    g_autofree char *symbol = without_hashes(debug_info_name(lookup->info, steps->number));
    return lookup->is_cut ? g_str_has_prefix(symbol, lookup->symbol)
                          : g_str_equal(symbol, lookup->symbol);
}

static void look_in(const struct lookup *lookup, Dwarf_Die *scope, unsigned depth)
{
    FOR_EACH_CHILD(child, scope)
    {
        if (dwarf_tag(&child) == DW_TAG_variable && is_match(lookup, &child))
            g_hash_table_add(lookup->messages, reword(lookup->finding, &child));
        else if (depth < MAX_DEPTH)
            look_in(lookup, &child, depth + 1);
    }
}

static void add_shape(struct finding *finding, const GPtrArray *infos)
{
    g_autofree char *symbol = without_hashes(finding->buffer);
    g_autoptr(GHashTable) messages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_cut = strlen(finding->buffer) + 1 == sizeof((struct finding_record *)NULL)->buffer;
    for (unsigned i = 0; i < infos->len; i++) {
        struct debug_info *info = infos->pdata[i];
        if (info)
            look_in(&(struct lookup){finding, info, symbol, is_cut, messages}, &info->unit, 0);
    }
    g_autofree void **all = g_hash_table_get_keys_as_array(messages, NULL);
    if (g_hash_table_size(messages) != 1)
        return;
    g_free(finding->message);
    finding->message = text_printable(all[0]);
    finding->element_bytes = 0;
}

void shapes_add(const struct diagnosis *diagnosis, const GPtrArray *ptx)
{
    g_autoptr(GPtrArray) infos = g_ptr_array_new_with_free_func(debug_info_free);
    for (unsigned i = 0; i < ptx->len; i++)
        g_ptr_array_add(infos, debug_info_read(ptx->pdata[i]));
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        if (is_wanted(diagnosis->findings->pdata[i], diagnosis->source))
            add_shape(diagnosis->findings->pdata[i], infos);
}
