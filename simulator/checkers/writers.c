#include "simulator/checkers/writers.h"

#include "simulator/checkers/indices.h"

struct writer {
    source_line line; // 0 if the latest to write there was a copy, or a library
    const struct place *launch;
    struct words launch_note;
    uint64_t launch_serial;
};

struct writer_checker {
    const struct reporter *reporter;
    struct writer writers[MAX_ARGUMENTS];
};

static void on_access(void *state, const void *event)
{
    struct writer_checker *checker = state;
    const struct access *access = event;
    if (access->kind == ACCESS_READ || !access->region->label->is_argument)
        return;
    struct writer *writer = &checker->writers[access->region->label->argument];
    const struct launch *launch = access->site.warp->block->launch;
    if (writer->launch && writer->launch_serial == launch->serial) {
        writer->line = access->site.line;
        return;
    }
    *writer =
        (struct writer){access->site.line, launch->place, launch_words(launch), launch->serial};
}

static void on_transfer(void *state, const void *event)
{
    struct writer_checker *checker = state;
    const struct transfer *transfer = event;
    if (transfer->to && transfer->to->label->is_argument)
        checker->writers[transfer->to->label->argument] = (struct writer){0};
}

static void on_finish(void *state, const void *event)
{
    (void)event;
    const struct writer_checker *checker = state;
    for (uint32_t argument = 0; argument < MAX_ARGUMENTS; argument++) {
        const struct writer *writer = &checker->writers[argument];
        if (!line_number(writer->line))
            continue;
        struct writer_record record = {
            argument, place_of_line(checker->reporter, writer->line, writer->launch),
            *writer->launch};
        SET_TEXT(record.launch.note, "%s", writer->launch_note.text);
        channel_send(RECORD_WRITER, &record, sizeof record);
    }
}

void writer_checker_start(struct reporter *reporter)
{
    struct writer_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    events_listen_if_serial(reporter->events, EVENT_ACCESS, on_access, checker);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, checker);
    events_listen(reporter->events, EVENT_FINISH, on_finish, checker);
}
