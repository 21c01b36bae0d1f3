#include "grader/diagnosis/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool snapshot_look_up(GHashTable *table, const char *name, uint64_t *number)
{
    const char *digits = name ? g_hash_table_lookup(table, name) : NULL;
    *number = digits ? strtoull(digits, NULL, 16) : 0;
    return digits;
}

// The name with the latest time among those that start with `prefix`, or NULL.
static const char *latest(GHashTable *times, const char *prefix, uint64_t *time)
{
    const char *found = NULL;
    GHashTableIter next;
    *time = 0;
    g_hash_table_iter_init(&next, times);
    for (void *name, *digits; g_hash_table_iter_next(&next, &name, &digits);) {
        if (g_str_has_prefix(name, prefix) && strtoull(digits, NULL, 16) > *time) {
            *time = strtoull(digits, NULL, 16);
            found = name;
        }
    }
    return found;
}

static void add_activations(struct snapshot *snapshot, const struct frame *frame)
{
    uint64_t time;
    const char *label = latest(frame->labels, "", &time);
    const char *statement = latest(frame->statements, "", &time);
    if (!frame->info || !label || !statement)
        return;
    g_autoptr(GArray) scopes =
        die_scopes(&frame->info->unit, debug_info_address(frame->info, label));
    char *rest;
    Dwarf_Word file = strtoul(statement, &rest, 10), line = strtoul(rest + (*rest != 0), NULL, 10);
    for (unsigned i = scopes->len; i-- > 0;) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        if (dwarf_tag(scope) == DW_TAG_lexical_block)
            continue;
        struct activation activation = {snapshot, frame, debug_info_file(frame->info, file),
                                        (unsigned)line,
                                        .scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die))};
        g_autofree char *prefix = g_strdup_printf("%" PRIu64 ":%" PRIu64 ":", file, line);
        latest(frame->statements, prefix, &activation.time);
        g_array_append_vals(activation.scopes, scope, scopes->len - i);
        g_array_append_val(snapshot->activations, activation);
        file = die_number(scope, DW_AT_call_file, 0);
        line = die_number(scope, DW_AT_call_line, 0);
        g_array_set_size(scopes, i);
    }
}

static void frame_free(void *data)
{
    struct frame *frame = data;
    g_hash_table_unref(frame->values);
    g_hash_table_unref(frame->labels);
    g_hash_table_unref(frame->statements);
    g_hash_table_unref(frame->writes);
    g_free(frame);
}

static void read_line(struct snapshot *snapshot, char *line, const GPtrArray *modules)
{
    const char *kind = strsep(&line, " ");
    char *name = strsep(&line, " ");
    if (!name)
        return;
    uint64_t number = strtoull(name, NULL, 16);
    struct frame *frame =
        snapshot->frames->len ? snapshot->frames->pdata[snapshot->frames->len - 1] : NULL;
    if (g_str_equal(kind, "probe"))
        snapshot->probe = (unsigned)number;
    if (!line)
        return;
    if (g_str_equal(kind, "buffer")) {
        snapshot->buffer_start = number;
        snapshot->buffer_bytes = strtoull(line, NULL, 16);
    } else if (g_str_equal(kind, "special")) {
        g_hash_table_insert(snapshot->specials, name, line);
    } else if (g_str_equal(kind, "memory")) {
        g_array_append_val(snapshot->memory, ((struct memory){number, line}));
    } else if (g_str_equal(kind, "frame")) {
        frame = g_new(struct frame, 1);
        *frame = (struct frame){
            number < modules->len ? modules->pdata[number] : NULL,
            g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal),
            g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal)};
        g_ptr_array_add(snapshot->frames, frame);
    } else if (frame && g_str_equal(kind, "value")) {
        g_hash_table_insert(frame->values, name, line);
    } else if (frame) {
        GHashTable *times = g_str_equal(kind, "label")   ? frame->labels
                            : g_str_equal(kind, "write") ? frame->writes
                                                         : frame->statements;
        snapshot_look_up(times, name, &number);
        if (strtoull(line, NULL, 16) > number)
            g_hash_table_insert(times, name, line);
    }
}

struct snapshot *snapshot_read(const char *text, const GPtrArray *modules)
{
    struct snapshot *snapshot = g_new(struct snapshot, 1);
    *snapshot = (struct snapshot){
        .activations = g_array_new(FALSE, FALSE, sizeof(struct activation)),
        .specials = g_hash_table_new(g_str_hash, g_str_equal),
        .memory = g_array_new(FALSE, FALSE, sizeof(struct memory)),
        .frames = g_ptr_array_new_with_free_func(frame_free),
        .lines = g_strsplit(text, "\n", -1),
    };
    for (char **line = snapshot->lines; *line; line++)
        read_line(snapshot, *line, modules);
    for (unsigned i = 0; i < snapshot->frames->len; i++)
        add_activations(snapshot, snapshot->frames->pdata[i]);
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (unsigned i = 0; i < snapshot->activations->len; i++)
        g_array_unref(g_array_index(snapshot->activations, struct activation, i).scopes);
    g_array_unref(snapshot->activations);
    g_hash_table_unref(snapshot->specials);
    g_array_unref(snapshot->memory);
    g_ptr_array_unref(snapshot->frames);
    g_strfreev(snapshot->lines);
    g_free(snapshot);
}
