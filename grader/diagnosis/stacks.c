// Host addresses are resolved by addr2line, which runs under the same limits as the compiler,
// because the file that it reads was made from the user's code.
#include "grader/diagnosis/stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/asan/start.h"
#include "grader/support/text.h"

const struct module_record *module_of(const struct executable *executable, uint64_t address)
{
    for (unsigned i = executable->modules ? executable->modules->len : 0; i-- > 0;) {
        const struct module_record *module =
            &g_array_index(executable->modules, struct module_record, i);
        if (address - module->start < module->bytes)
            return module;
    }
    return NULL;
}

static bool may_be_users(const struct module_record *module)
{
    return !module ||
           !g_regex_match_simple("^(/usr)?/lib|^linux-|^/proc/|/libasan\\.so|/(" ASAN_LIBRARY
                                 "|" RUNTIME_LIBRARY ")$",
                                 module->path, TEXT_BYTES, 0);
}

char *module_path(const struct executable *executable, const struct module_record *module)
{
    return g_canonicalize_filename(module ? module->path : executable->build.program, NULL);
}

const char *ask_binutils(struct executable *executable, const char *command)
{
    g_mutex_lock(&executable->lock);
    char *lines = g_hash_table_lookup(executable->host_lines, command);
    if (!lines) {
        g_auto(GStrv) words = g_strsplit(command, "\n", -1);
        lines = process_capture(&executable->supervision, executable->build.folder,
                                (const char *const *)words, NULL);
        g_hash_table_insert(executable->host_lines, g_strdup(command), lines);
    }
    g_mutex_unlock(&executable->lock);
    return lines ? lines : "";
}

static struct location location_in(const struct source *source, const char *path, unsigned line)
{
    const struct source_file *file = source_find(source, path);
    bool exists = file && line >= 1 && line <= file->line_count;
    return (struct location){.file = exists ? file : NULL, .line = line};
}

struct reading {
    GArray *calls;
    bool called_stub;
};

// For each address addr2line repeats it, and gives a line with the function and one with
// "path:line" for each inlined call there, innermost first.
static void read_frames(struct executable *executable, const struct module_record *module,
                        const uint64_t *frames, unsigned count, struct reading *reading)
{
    g_autoptr(GString) command = g_string_new(NULL);
    g_autofree char *path = module_path(executable, module);
    uint64_t start = module ? module->start : 0, address = 0;
    g_string_printf(command, "addr2line\n--addresses\n--inlines\n--functions\n--exe=%s", path);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(command, "\n%#" PRIx64, frames[i] - start);

    g_autoptr(GRegex) frame = g_regex_new("^(?:(0x[[:xdigit:]]+)\\n)?(.*)\\n(.*):(\\d+|\\?).*$",
                                          TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(frame, ask_binutils(executable, command->str), 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        address = *parts[1] ? start + strtoull(parts[1], NULL, 16) : address;
        // A launch calls a host function of the kernel's name and line, and that a stub of nvcc's.
        bool is_stub = strstr(parts[2], "__device_stub_") != NULL;
        struct location location = {0};
        if (!is_stub && !reading->called_stub)
            location =
                location_in(executable->source, parts[3], (unsigned)strtoul(parts[4], NULL, 10));
        if (location.file && !location.file->is_helper)
            g_array_append_val(reading->calls,
                               ((struct call_line){location.file, location.line, address}));
        reading->called_stub = is_stub;
    }
}

static void read_device_calls(const struct source *source, const struct place *place, GArray *calls)
{
    struct location location = location_in(source, place->file, place->line);
    g_auto(GStrv) callers = g_strsplit(place->callers, "\n", -1);
    const char *path = place->file;
    for (char **caller = callers; location.file; caller++) {
        g_array_append_val(calls, ((struct call_line){location.file, .line = location.line}));
        const char *space = *caller ? strchr(*caller, ' ') : NULL;
        if (!space)
            return;
        path = space[1] ? space + 1 : path;
        location = location_in(source, path, (unsigned)strtoul(*caller, NULL, 10));
    }
}

GArray *stack_of_place(struct executable *executable, const struct place *place)
{
    struct reading reading = {.calls = g_array_new(FALSE, FALSE, sizeof(struct call_line))};
    if (*place->file) {
        read_device_calls(executable->source, place, reading.calls);
        return reading.calls;
    }
    for (unsigned start = 0, end = 0; start < place->frame_count; start = end) {
        const struct module_record *module = module_of(executable, place->frames[start]);
        while (end < place->frame_count && module_of(executable, place->frames[end]) == module)
            end++;
        if (may_be_users(module))
            read_frames(executable, module, place->frames + start, end - start, &reading);
    }
    return reading.calls;
}
