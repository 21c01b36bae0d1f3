// The run stops at each error, in the thread at fault. Where a checker has noticed only later, or
// on the host, that means going back.
#include <inttypes.h>
#include <stdlib.h>

#include "grader/debugger/control/session.h"
#include "grader/render/text.h"
#include "grader/support/text.h"

bool wanted_finding_parse(const char *text, struct wanted_finding *wanted, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint64 line = 0;
    if (!*parts ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, UINT_MAX, &line, NULL)))
        return fail(error, EXIT_USAGE,
                    "a finding is named as KIND or KIND:LINE, such as race:12, not '%s'.", text);
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        g_ptr_array_add(names, (void *)finding_kind_name(kind));
        if (g_str_equal(parts[0], finding_kind_name(kind))) {
            *wanted = (struct wanted_finding){true, kind, (unsigned)line};
            return true;
        }
    }
    g_autofree char *advice = text_suggest(parts[0], names);
    return fail(error, EXIT_USAGE, "there is no kind of finding '%s'. %s", parts[0], advice);
}

static bool is_wanted(struct wanted_finding wanted, const struct finding *finding)
{
    bool has_line = !wanted.line;
    for (unsigned i = 0; i < finding->locations->len; i++)
        has_line |= finding_location(finding, i)->line == wanted.line;
    return finding->kind == wanted.kind && has_line;
}

static void show(struct session *session, const struct finding *finding)
{
    g_autofree char *text = terminal_finding(&session->target->diagnosis, finding, &session->style);
    fputs(text, session->out);
    g_free(session->finding_text);
    session->finding_text = terminal_finding(&session->target->diagnosis, finding, &PLAIN_STYLE(0));
    session->finding_location =
        finding->locations->len ? *finding_location(finding, 0) : (struct location){0};
    session->has_shown_error |= finding->is_error;
}

static bool is_at_place(struct session *session, const struct place *place)
{
    session_arrive(session, HALT_AT_FINDING, place->thread);
    return session->frames->len > 0 && session_frame(session)->line == place->line;
}

static bool go_back_to(struct session *session, const struct noted_finding *noted,
                       const struct place *place, const struct trigger *trigger,
                       bool (*visit)(void *, const struct hit *))
{
    g_autoptr(GArray) triggers = trigger_list_of(trigger);
    struct search search = {triggers, .before = noted->time, .within = place->thread,
                            .visit = visit, .context = (void *)place};
    return motion_search(session, &search, NULL) && search.last.time &&
           timeline_go_to(session->inferior, search.last.time, NULL) && is_at_place(session, place);
}

static bool is_other_line(void *place, const struct hit *hit)
{
    return key_line(hit->line) != ((const struct place *)place)->line;
}

static bool go_on_searching(void *context, const struct hit *hit)
{
    (void)context;
    (void)hit;
    return true;
}

// The first read of the element, which nothing had been stored in.
static bool visit_origin(struct session *session, const struct noted_finding *noted)
{
    struct trigger read = {TRIGGER_ACCESS, .start = noted->record.origin_index, .on_read = true,
                           .only_undefined = true, .source_line = noted->record.places->line};
    g_autoptr(GArray) triggers = trigger_list_of(&read);
    struct search search = {triggers, .before = noted->time, .visit = go_on_searching};
    if (!motion_search(session, &search, NULL) || !search.last.time ||
        !timeline_go_to(session->inferior, search.last.time, NULL))
        return false;
    session_arrive(session, HALT_AT_FINDING, search.last.thread);
    session->place = 0;
    return true;
}

// `what` completes "the last store into". False if no thread has made one.
static bool visit_writer(struct session *session, const struct trigger *trigger, const char *what,
                         const struct transfer_record **copy)
{
    struct hit hit;
    if (!writer_find(session, trigger, &hit, copy, NULL) || !hit.time ||
        !timeline_go_to(session->inferior, hit.time, NULL))
        return false;
    fprintf(session->out, "Going back to the last store into %s.\n", what);
    session_arrive(session, HALT_AT_FINDING, hit.thread);
    return true;
}

static bool visit_place(struct session *session, const struct noted_finding *noted, unsigned index)
{
    const struct finding_record *record = &noted->record;
    const struct place *place = &record->places[index];
    if (!place->thread.launch)
        return visit_origin(session, noted);
    struct trigger statements = trigger_of_statements(place->thread);
    struct trigger access = {
        TRIGGER_ACCESS,  place->thread,    .start = record->contested_address, .bytes = 1,
        .on_read = true, .on_write = true, .source_line = place->line};
    bool is_earlier_access = record->contested_address && index != record->later_place;
    bool is_found = (is_earlier_access && go_back_to(session, noted, place, &access, NULL)) ||
                    (noted->is_in_launch && timeline_go_to(session->inferior, noted->time, NULL) &&
                     is_at_place(session, place)) ||
                    go_back_to(session, noted, place, &statements, is_other_line);
    session->place = is_found ? index : session->place;
    return is_found;
}

static bool has_thread(const struct finding_record *record, unsigned index)
{
    return index < record->place_count && record->places[index].line &&
           (record->places[index].thread.launch || (index == 0 && record->has_origin));
}

// The next of its places that has a thread, from `start` on and round; or MAX_PLACES.
static unsigned next_place(const struct finding_record *record, unsigned start)
{
    for (unsigned step = 0; step < MAX_PLACES; step++)
        if (has_thread(record, (start + step) % MAX_PLACES))
            return (start + step) % MAX_PLACES;
    return MAX_PLACES;
}

void findings_open(struct session *session, const struct noted_finding *noted)
{
    show(session, noted->finding);
    session->finding = noted;
    session->wanted.is_given = false;
    const struct finding_record *record = &noted->record;
    unsigned place = next_place(record, record->has_origin ? 1 : record->later_place % MAX_PLACES);
    if (place < MAX_PLACES && visit_place(session, noted, place)) {
        if (next_place(record, place + 1) != place)
            fprintf(session->out, "'other' switches to %s.\n",
                    record->contested_address ? "the other access"
                    : record->has_origin      ? "that read"
                                              : "the other thread");
        return;
    }
    if (noted->is_in_launch)
        timeline_go_to(session->inferior, noted->time, NULL);
    struct trigger store = {TRIGGER_ACCESS, .start = record->garbage_address, .bytes = 1,
                            .on_write = true};
    if (!store.start || !visit_writer(session, &store, "the place where it ended up",
                                      &(const struct transfer_record *){0}))
        session_arrive(session, HALT_AT_FINDING, (struct thread_id){0});
}

bool findings_switch(struct session *session, GError **error)
{
    const struct noted_finding *noted = session->finding;
    if (!noted)
        return fail(error, EXIT_USAGE,
                    "'other' goes between the threads of a finding, and there has been none.");
    unsigned place = next_place(&noted->record, session->place + 1);
    if (place == MAX_PLACES || place == session->place)
        return fail(error, EXIT_USAGE, "the latest finding names no other thread.");
    return visit_place(session, noted, place) ||
           fail(error, EXIT_USAGE, "the other thread's launch is no longer recorded.");
}

bool findings_meet(struct session *session, const struct noted_finding *noted, bool is_new)
{
    const struct finding *finding = noted->finding;
    // Which of a loop's lines is blamed differs from build to build.
    bool is_last_chance = finding->ends_case && finding->kind == session->wanted.kind;
    bool stops = session->wanted.is_given ? is_wanted(session->wanted, finding) || is_last_chance
                                          : finding->is_error;
    if (stops)
        findings_open(session, noted);
    else if (is_new && !session->wanted.is_given)
        show(session, finding);
    return stops;
}

static const struct transfer_record *placed_argument(const struct inferior *inferior)
{
    unsigned call = 0;
    for (unsigned i = 0; i < inferior->transfers->len; i++) {
        const struct transfer_record *one =
            &g_array_index(inferior->transfers, struct transfer_record, i);
        if (one->is_argument && one->argument == inferior->ending.argument &&
            call++ == inferior->ending.call)
            return one;
    }
    return NULL;
}

static void visit_wrong_element(struct session *session)
{
    const struct ending *ending = &session->inferior->ending;
    const struct transfer_record *output =
        ending->has_wrong_element ? placed_argument(session->inferior) : NULL;
    if (!output)
        return;
    struct trigger trigger = {TRIGGER_ACCESS,
                              .start = output->start + ending->index * ending->element_bytes,
                              .bytes = ending->element_bytes, .on_write = true};
    g_autofree char *element =
        g_strdup_printf("`%s[%" PRIu64 "]`, the first element that is wrong",
                        session->target->argument_names[ending->argument], ending->index);
    const struct transfer_record *copy = NULL;
    if (visit_writer(session, &trigger, element, &copy))
        return;
    g_autofree char *copier = copy ? transfer_text(session, copy) : NULL;
    if (copier)
        fprintf(session->out, "The last to write %s, was %s.\n", element, copier);
    else if (!session->inferior->has_lost_history && session->is_recording &&
             session->observer.attend(session->observer.context) != PAUSE)
        fprintf(session->out, "No thread has stored into %s.\n", element);
}

// Some are errors only once the outcome is known, and a wrong output is known only then.
static void open_late_finding(struct session *session, const struct finding *finding)
{
    const GPtrArray *findings = session->inferior->findings;
    for (unsigned i = 0; i < findings->len; i++) {
        struct noted_finding *noted = findings->pdata[i];
        if (noted->finding->kind == finding->kind &&
            finding_has_same_cause(noted->finding, finding)) {
            noted->finding->is_error = finding->is_error;
            findings_open(session, noted);
            return;
        }
    }
    show(session, finding);
    session->wanted.is_given = false;
    session->halt = HALT_AT_FINDING;
    if (finding->kind == FINDING_MISMATCH)
        visit_wrong_element(session);
}

static const struct finding *choose_late_finding(const struct session *session)
{
    const GPtrArray *findings = session->inferior->ending.findings;
    for (unsigned i = 0; i < findings->len && session->wanted.is_given; i++)
        if (((const struct finding *)findings->pdata[i])->kind == session->wanted.kind)
            return findings->pdata[i];
    const struct finding *first = findings->len ? findings->pdata[0] : NULL;
    return first && first->is_error && !session->has_shown_error ? first : NULL;
}

static const char HIDDEN[] =
    "The debugger runs a -G build, which is not optimised. It orders its loads and stores "
    "differently and keeps more in memory, so it can hide a bug.";

static void compare_with_optimised(struct session *session)
{
    struct ending optimised;
    session->has_tried_optimised = true;
    status_line_show("trying the optimised build too, in case -G hides a bug");
    bool has_run = target_run_optimised(session->target, &optimised);
    status_line_show("");
    if (has_run) {
        const struct finding *first = optimised.findings->len ? optimised.findings->pdata[0] : NULL;
        if (first && first->is_error && first->kind != FINDING_TIMEOUT) {
            fprintf(session->out, "%s It has here. The optimised build gives:\n", HIDDEN);
            show(session, first);
        } else if (optimised.exit_code != session->inferior->ending.exit_code &&
                   !(first && first->is_error)) {
            fprintf(session->out,
                    "%s It may have here: the optimised build ends with exit code %d.\n", HIDDEN,
                    optimised.exit_code);
        }
    }
    ending_clear(&optimised);
}

bool findings_conclude(struct session *session, GError **error)
{
    const struct ending *ending = &session->inferior->ending;
    session_arrive(session, HALT_AT_END, (struct thread_id){0});
    if (ending->error)
        return fail(error, error_exit_code(ending->error), "%s", ending->error->message);
    const struct finding *first = ending->findings->len ? ending->findings->pdata[0] : NULL;
    bool has_error = first && first->is_error, is_first_time = !session->has_concluded;
    session->has_concluded = true;
    if (session->target->submission)
        fprintf(session->out, "[The case %s has ended, and %s]\n",
                session->target->set.only_case->name, has_error ? "failed" : "passed");
    else
        fprintf(session->out, "[The program has ended with exit code %d%s]\n", ending->exit_code,
                has_error ? ", after an error" : "");
    if (!is_first_time)
        return true;

    const struct finding *late = choose_late_finding(session);
    if (session->wanted.is_given && !(late && late->kind == session->wanted.kind))
        fprintf(session->out, "This run had no finding of the kind %s. %s\n",
                finding_kind_name(session->wanted.kind), HIDDEN);
    else if (!has_error && !late && !session->has_tried_optimised)
        compare_with_optimised(session);
    session->wanted.is_given = false;
    if (late)
        open_late_finding(session, late);
    return true;
}
