#include "grader/diagnosis/shapes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/diagnosis/debug_info.h"
#include "grader/support/text.h"

enum { MAX_DIMENSIONS = 8, MAX_DEPTH = 32 };

#define ELEMENT_PATTERN "`(\\w+)(?:\\[-?\\d+\\])?`"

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
    return finding->element_bytes != 4 || strstr(finding->buffer, SPLIT_MARK) ||
           !source_mentions(source, plain) || source_mentions(source, other);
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
        if (dwarf_hasattr(&member, DW_AT_bit_size) || !die_member_offset(&member, &start) ||
            !die_type(&member, &member_type) || dwarf_aggregate_size(&member_type, &bytes) != 0 ||
            offset - start >= bytes || !read_shape(member_type, &shape))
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
    g_autoptr(GRegex) regex = g_regex_new(pattern, TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, &end))
        return g_strdup(text);
    return g_strdup_printf("%.*s%s%s", start, text, replacement, text + end);
}

static char *with_element(const char *message, const char *element, const struct shape *shape)
{
    g_autoptr(GString) count = g_string_new("its ");
    for (unsigned i = 0; i < shape->rank; i++)
        g_string_append_printf(count, "%s%" PRId64, i ? " x " : "", shape->counts[i]);
    g_string_append(count, shape->rank == 1 && shape->counts[0] == 1 ? " element" : " elements");
    g_autofree char *named = replace_first(message, "(?<=`)[^`]+(?=`)", element);
    return replace_first(named, "\\bits \\d+ elements?", count->str);
}

// Where a piece of a split variable begins in the whole. Returns false if the piece is smaller than
// an element, since the optimiser numbers members in its own way.
static bool add_start_of_piece(const char *symbol, const struct shape *shape, int64_t *offset)
{
    int64_t start = 0;
    const char *mark = strstr(symbol, SPLIT_MARK);
    for (unsigned i = 0; i < shape->rank; i++) {
        start = start * shape->counts[i] + (mark ? strtol(mark + strlen(SPLIT_MARK), NULL, 10) : 0);
        mark = mark ? strstr(mark + 1, SPLIT_MARK) : NULL;
    }
    *offset = start * shape->element_bytes + (mark ? 0 : *offset);
    return !mark;
}

static char *reword(const struct finding *finding, Dwarf_Die *variable)
{
    Dwarf_Die type;
    struct shape shape;
    bool is_outside = finding->kind == FINDING_OUT_OF_BOUNDS;
    if (!die_type(variable, &type) || !read_shape(type, &shape) || (is_outside && !shape.rank))
        return g_strdup(finding->message);
    g_autofree char *name = text_capture(ELEMENT_PATTERN, finding->message);
    g_autoptr(GString) element = g_string_new(name);
    int64_t offset = finding->element_offset;
    bool is_exact = add_start_of_piece(finding->buffer, &shape, &offset);
    append_indices(element, &shape, offset);
    if (is_exact && !is_outside)
        append_member(element, &shape.element, (Dwarf_Word)(offset % shape.element_bytes), 0);
    return with_element(finding->message, element->str, &shape);
}

// Without the mark of a piece, and without the name that nvcc makes up for what is private to a
// file, which differs from one compile to the next.
static char *lasting_part(const char *symbol)
{
    const char *mark = strstr(symbol, SPLIT_MARK);
    GString *part = g_string_new_len(symbol, mark ? mark - symbol : (gssize)strlen(symbol));
    g_autoptr(GRegex) made_up =
        g_regex_new("(\\d+)(?=_GLOBAL__N__|_INTERNAL_)", TEXT_BYTES, 0, NULL);
    for (bool has_one = true; has_one;) {
        g_autoptr(GMatchInfo) match = NULL;
        int start, end;
        has_one = g_regex_match(made_up, part->str, 0, &match) &&
                  g_match_info_fetch_pos(match, 1, &start, &end);
        if (has_one)
            g_string_erase(
                part, start,
                end - start +
                    (gssize)MIN(strtoul(part->str + start, NULL, 10), part->len - (size_t)end));
    }
    return g_string_free(part, FALSE);
}

struct lookup {
    const struct finding *finding;
    const struct debug_info *info;
    char *symbol;
    bool is_cut;          // a record has room for only so much of it
    GHashTable *messages; // one for each type that a variable with this symbol has
    GMappedFile *program; // or NULL: see shapes_add_by_guess()
};

// Without the options of its build, the program's own declaration must show that this is its size.
static bool is_in_program(const struct lookup *lookup, Dwarf_Die *variable)
{
    Dwarf_Die type;
    Dwarf_Word bytes;
    if (!lookup->program)
        return true;
    if (!die_type(variable, &type) || dwarf_aggregate_size(&type, &bytes) != 0)
        return false;
    g_autofree char *declaration =
        g_strdup_printf(" %s[%" PRIu64 "]", lookup->finding->buffer, bytes);
    return memmem(g_mapped_file_get_contents(lookup->program),
                  g_mapped_file_get_length(lookup->program), declaration, strlen(declaration));
}

static bool is_match(const struct lookup *lookup, Dwarf_Die *variable)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;
    // A local array has no symbol. It lies at an offset in its function's block.
    if (lookup->finding->is_about_local)
        return g_strcmp0(dwarf_diename(variable), lookup->symbol) == 0 &&
               dwarf_attr(variable, DW_AT_location, &location) &&
               dwarf_getlocation(&location, &steps, &count) == 0 && count == 2 &&
               steps->atom == DW_OP_addr;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 ||
        steps->atom != DW_OP_addr || !debug_info_name(lookup->info, steps->number))
        return false;
    g_autofree char *symbol = lasting_part(debug_info_name(lookup->info, steps->number));
    return lookup->is_cut ? g_str_has_prefix(symbol, lookup->symbol)
                          : g_str_equal(symbol, lookup->symbol);
}

static void look_in(const struct lookup *lookup, Dwarf_Die *scope, unsigned depth)
{
    FOR_EACH_CHILD(child, scope)
    {
        if (dwarf_tag(&child) == DW_TAG_variable && is_match(lookup, &child) &&
            is_in_program(lookup, &child))
            g_hash_table_add(lookup->messages, reword(lookup->finding, &child));
        else if (depth < MAX_DEPTH)
            look_in(lookup, &child, depth + 1);
    }
}

static void add_shape(struct finding *finding, const GPtrArray *infos, GMappedFile *program)
{
    g_autofree char *symbol = lasting_part(finding->buffer);
    g_autoptr(GHashTable) messages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_cut = strlen(finding->buffer) + 1 == sizeof((struct finding_record *)NULL)->buffer;
    for (unsigned i = 0; i < infos->len; i++) {
        struct debug_info *info = infos->pdata[i];
        if (info)
            look_in(&(struct lookup){finding, info, symbol, is_cut, messages, program}, &info->unit,
                    0);
    }
    g_autofree void **all = g_hash_table_get_keys_as_array(messages, NULL);
    if (g_hash_table_size(messages) != 1)
        return;
    g_free(finding->message);
    finding->message = text_printable(all[0]);
    finding->element_bytes = 0;
}

static void add_all(const struct diagnosis *diagnosis, const GPtrArray *ptx, GMappedFile *program)
{
    g_autoptr(GPtrArray) infos = g_ptr_array_new_with_free_func(debug_info_free);
    for (unsigned i = 0; i < ptx->len; i++)
        g_ptr_array_add(infos, debug_info_read(ptx->pdata[i]));
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        if (is_wanted(diagnosis->findings->pdata[i], diagnosis->source))
            add_shape(diagnosis->findings->pdata[i], infos, program);
}

void shapes_add(const struct diagnosis *diagnosis, const GPtrArray *ptx)
{
    add_all(diagnosis, ptx, NULL);
}

void shapes_add_by_guess(const struct diagnosis *diagnosis, const GPtrArray *ptx,
                         const char *program)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(program, FALSE, NULL);
    if (file)
        add_all(diagnosis, ptx, file);
}

void shapes_count_elements(struct finding *finding, int64_t offset, uint64_t bytes,
                           uint64_t element_bytes)
{
    g_autofree char *name = text_capture("`([^`]+)\\[-?\\d+\\]`", finding->message);
    if (!name || element_bytes < 1 || element_bytes > bytes || bytes % element_bytes)
        return;
    struct shape shape = {
        1, {(int64_t)(bytes / element_bytes)}, .element_bytes = (int64_t)element_bytes};
    g_autoptr(GString) element = g_string_new(name);
    append_indices(element, &shape, offset);
    g_autofree char *message = finding->message;
    finding->message = with_element(message, element->str, &shape);
}
