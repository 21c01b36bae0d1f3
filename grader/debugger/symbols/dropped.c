// Even with -G, an assignment whose value is never used may be left out. Only the source shows it,
// and its variable must not seem to keep the old value.
#include "grader/debugger/symbols/planner.h"
#include "grader/support/text.h"

uint32_t slots_start_of_line(const struct slots *slots, unsigned line, uint32_t depth)
{
    uint32_t start = 0;
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;) {
        const struct mark *mark = &g_array_index(slots->module->marks, struct mark, i);
        if (mark->kind != MARK_STATEMENT || mark->depth > depth)
            continue;
        if (mark->depth < depth || key_line(mark->line) < line)
            break;
        start = mark->offset;
    }
    return start;
}

static uint32_t latest_statement(const struct slots *slots)
{
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;)
        if (g_array_index(slots->module->marks, struct mark, i).kind == MARK_STATEMENT)
            return g_array_index(slots->module->marks, struct mark, i).offset;
    return 0;
}

static bool ends_statement(const struct source_file *file, unsigned line)
{
    while (line > 0 && text_matches("^\\s*(//.*)?$", file->lines[line - 1]))
        line--;
    return line == 0 || text_matches("[;{}]\\s*(//.*)?$", file->lines[line - 1]);
}

GPtrArray *assigned_names(const struct source_file *file, unsigned line)
{
    static GRegex *assignment;
    if (!assignment)
        assignment =
            g_regex_new("//.*|\"(?:\\\\.|[^\"])*\"|(?:^|[;,])\\s*(?:\\w[\\w:<> ]*[ *]\\s*)?"
                        "(\\w+)\\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|(?:\\+\\+|--)(?=;))",
                        TEXT_BYTES, 0, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(assignment, file->lines[line - 1], 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_get_match_count(match) > 1)
            g_ptr_array_add(names, g_match_info_fetch(match, 1));
    return names;
}

static bool is_straight(const struct source_file *file, unsigned line)
{
    return line > 0 && line <= file->line_count &&
           !text_matches(
               "[{}#]|\\*/|\\b(if|else|for|while|do|case|default|return|break|continue|goto)\\b",
               file->lines[line - 1]);
}

// Lines that run one after the other. At most the first has code.
struct stretch {
    const struct call_frame *frame;
    unsigned first, end;
    uint32_t offset; // where they are over
};

static bool is_filled(const struct slots *slots, const struct stretch *stretch, unsigned line,
                      Dwarf_Die *variable, uint32_t slot, bool is_assigned_before)
{
    const struct mark *latest = slots_latest_filling(slots, slot);
    if (!latest)
        return false;
    if (line == stretch->first && !slots_is_from_phi(slots, latest) &&
        latest->offset >= slots_start_of_line(slots, line, stretch->frame->depth))
        return true;
    if (line == stretch->first && latest->offset > latest_statement(slots))
        return true;
    // A cast that takes no instruction has no code either, but does fill its slot.
    bool is_cast = latest->offset >= MAX(latest_statement(slots), slots->block_start) &&
                   g_hash_table_lookup(slots->writers, latest->name) &&
                   !slots_is_from_phi(slots, latest);
    return !is_assigned_before && (is_cast || die_number(variable, DW_AT_decl_line, 0) == line);
}

static void lose_in(const struct slots *slots, const struct stretch *stretch)
{
    const struct call_frame *frame = stretch->frame;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned line = stretch->first; line < stretch->end; line++) {
        if (!is_straight(frame->file, line) || !ends_statement(frame->file, line - 1))
            continue;
        g_autoptr(GPtrArray) names = assigned_names(frame->file, line);
        for (unsigned i = 0; i < names->len; i++) {
            struct declaration_site site;
            uint32_t slot =
                frame_look_up(frame, names->pdata[i], false, &site)
                    ? GPOINTER_TO_UINT(g_hash_table_lookup(slots->module->slots, site.die.addr))
                    : 0;
            Dwarf_Die type;
            if (!slot || (die_type(&site.die, &type) && dwarf_tag(&type) == DW_TAG_reference_type))
                continue;
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, site.die.addr)) + 1;
            g_hash_table_insert(seen, site.die.addr, GUINT_TO_POINTER(count));
            bool is_short_of_fillings =
                line == stretch->first && count > 1 &&
                slots_count_fillings(slots, slot - 1,
                                     slots_start_of_line(slots, line, frame->depth)) < count;
            if (is_short_of_fillings ||
                !is_filled(slots, stretch, line, &site.die, slot - 1, count > 1))
                slots_place(slots, (struct mark){MARK_LOSE, .slot = slot - 1}, stretch->offset);
        }
    }
}

void dropped_before(const struct slots *slots, const struct call_frame *frame, uint32_t offset)
{
    unsigned first = frame->line - 1;
    while (is_straight(frame->file, first) && !slots_start_of_line(slots, first, frame->depth))
        first--;
    lose_in(slots, &(struct stretch){frame, first, frame->line, offset});
}

void dropped_at_end_of_block(const struct slots *slots, const struct call_frame *frame,
                             uint32_t offset)
{
    unsigned end = frame->line + 1;
    while (is_straight(frame->file, end) &&
           !g_hash_table_contains(slots->lines_with_code, GUINT_TO_POINTER(end)))
        end++;
    if (is_straight(frame->file, frame->line) && end <= frame->file->line_count &&
        text_matches("^\\s*}", frame->file->lines[end - 1]))
        lose_in(slots, &(struct stretch){frame, frame->line, end, offset});
}
