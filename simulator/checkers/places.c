// Places in device code, with the lines that call the helper in which they lie.
#include <string.h>

#include "simulator/checkers/checkers.h"

enum { MAX_LINES = MAX_CALLERS + 1, MAX_SEARCH_DEPTH = 8, MAX_SEARCH_STEPS = 2000000 };

// A line and its callers, innermost first.
struct lines {
    unsigned count;
    source_line items[MAX_LINES];
};

// Of some accesses only the line is remembered. Then the code tells how it can be reached.
struct search {
    source_line line;
    struct lines common;  // to all the ways there; empty until one is found
    struct lines choices; // the first caller on each way, or 0 where it has none
    uint64_t steps;
    bool has_failed;
};

static void add_way(struct search *search, const struct lines *way)
{
    if (!search->common.count)
        search->common = *way;
    unsigned same = 0;
    while (same < smaller(way->count, search->common.count) &&
           way->items[same] == search->common.items[same])
        same++;
    search->common.count = same;

    source_line caller = way->count > 1 ? way->items[1] : 0;
    for (unsigned i = 0; i < search->choices.count; i++)
        if (search->choices.items[i] == caller)
            return;
    search->has_failed |= !caller || search->choices.count == MAX_CALLERS;
    if (!search->has_failed)
        search->choices.items[search->choices.count++] = caller;
}

static void search_function(struct search *search, const struct function *function,
                            const struct lines *outer, unsigned depth)
{
    search->steps += function->instruction_count;
    search->has_failed |= search->steps > MAX_SEARCH_STEPS || function->calls_through_pointer;
    for (uint32_t i = 0; i < function->instruction_count && !search->has_failed; i++) {
        const struct instruction *instruction = &function->code[i];
        const struct line_chain *chain = function_lines_at(function, instruction);
        bool calls = instruction->operation == OP_CALL && depth < MAX_SEARCH_DEPTH;
        search->has_failed |= calls && !chain && instruction->line;
        if (!calls && (!chain || chain->line != search->line))
            continue;
        struct lines way = {0};
        for (; chain && way.count < MAX_LINES; chain = chain->caller)
            way.items[way.count++] = chain->line;
        for (unsigned o = 0; o < outer->count && way.count < MAX_LINES; o++)
            way.items[way.count++] = outer->items[o];
        if (way.count && way.items[0] == search->line)
            add_way(search, &way);
        if (calls && instruction->call.callee)
            search_function(search, instruction->call.callee, &way, depth + 1);
    }
}

// In the kernels that were launched from `launch`, or in any if that is NULL.
static struct search search_kernels(const struct reporter *reporter, source_line line,
                                    const struct place *launch)
{
    struct search search = {.line = line};
    for (uint32_t i = 0; i < reporter->program->functions.count; i++) {
        const struct function *kernel = reporter->program->functions.items[i];
        if (kernel->is_prepared &&
            (!launch || table_get(&reporter->launched, (uintptr_t)launch, &i, sizeof i)))
            search_function(&search, kernel, &(struct lines){0}, 0);
    }
    return search;
}

static struct place place_with_callers(const struct reporter *reporter, source_line line,
                                       const source_line *callers, unsigned count)
{
    struct place place = {.line = line_number(line)};
    const char *file = program_file_of(reporter->program, line);
    SET_TEXT(place.file, "%s", file);
    for (unsigned i = 0; i < count; i++) {
        const char *other = program_file_of(reporter->program, callers[i]);
        size_t length = strlen(place.callers);
        if (length + strlen(other) + sizeof "4194304 \n" > sizeof place.callers)
            break;
        text_format(place.callers + length, sizeof place.callers - length, "%u %s\n",
                    line_number(callers[i]), strcmp(other, file) == 0 ? "" : other);
        file = other;
    }
    return place;
}

static struct place place_of_search(const struct reporter *reporter, const struct search *search)
{
    if (search->has_failed || search->choices.count < 2)
        return place_with_callers(
            reporter, search->line, search->common.items + 1,
            search->has_failed || !search->common.count ? 0 : search->common.count - 1);
    struct place place =
        place_with_callers(reporter, search->line, search->choices.items, search->choices.count);
    place.callers_are_choices = true;
    return place;
}

struct place place_of_line(const struct reporter *reporter, source_line line,
                           const struct place *launch)
{
    if (!line_number(line))
        return *launch;
    struct search search = search_kernels(reporter, line, launch);
    return place_of_search(reporter, &search);
}

struct place place_in_any_kernel(const struct reporter *reporter, source_line line,
                                 const struct place *launch)
{
    if (!line_number(line))
        return *launch;
    struct search search = search_kernels(reporter, line, NULL);
    return place_of_search(reporter, &search);
}

struct place place_of_site(const struct reporter *reporter, const struct site *site)
{
    source_line lines[MAX_LINES];
    unsigned count = site_lines(site, lines, MAX_LINES);
    struct place place =
        count && lines[0] == site->line
            ? place_with_callers(reporter, site->line, lines + 1, count - 1)
            : place_of_line(reporter, site->line, site->warp->block->launch->place);
    place.thread = site_thread_id(site);
    return place;
}
