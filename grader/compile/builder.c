#include "grader/compile/builder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define STOPPED "nvcc error : compiling was stopped "

const char *optimisation_flags(enum optimisation optimisation)
{
    static const char *const flags[] = {
        [OPTIMISED] = "-lineinfo", [UNOPTIMISED] = "-lineinfo -Xcicc -O0", [DEBUGGABLE] = "-G"};
    return flags[optimisation];
}

void build_clear(struct build *build)
{
    if (build->folder)
        folder_remove(build->folder);
    g_free(build->folder);
    g_free(build->program);
    g_free(build->log);
    *build = (struct build){0};
}

static bool run_tool(const struct builder *builder, const char *const *words,
                     struct process_outcome *outcome, GError **error)
{
    struct process process = {
        .words = words,
        .folder = builder->build->folder,
        .working_folder = builder->working_folder,
        .settings = builder->settings,
        .limits = tool_limits,
    };
    return process_run(builder->supervision, &process, outcome, error);
}

bool builder_run(struct builder *builder, const char *const *words, GError **error)
{
    struct process_outcome outcome;
    if (!run_tool(builder, words, &outcome, error))
        return false;
    if (outcome.broken_limit != LIMIT_NONE) {
        g_autofree char *limit = process_limit_words(outcome.broken_limit, &tool_limits);
        g_autofree char *line = g_strdup_printf(STOPPED "%s\n", limit);
        g_string_prepend(outcome.output, line);
    }
    builder->has_succeeded = outcome.exit_code == 0 && outcome.broken_limit == LIMIT_NONE;
    g_free(builder->build->log);
    builder->build->log = g_strdup(outcome.output->str);
    process_outcome_clear(&outcome);

    if (!builder->has_succeeded &&
        g_regex_match_simple("^\\S.*(No space left on device|Disk quota exceeded)",
                             builder->build->log, TEXT_BYTES | G_REGEX_MULTILINE, 0))
        return fail(error, EXIT_CANNOT_GRADE,
                    "the disk that holds %s is full. Make room, or set TMPDIR to another folder.",
                    g_get_tmp_dir());
    return true;
}

bool log_shows_broken_limit(const char *log)
{
    return strstr(log, STOPPED) != NULL;
}

GStrvBuilder *builder_nvcc_words(const struct builder *builder, const char *arguments)
{
    GStrvBuilder *list = g_strv_builder_new();
    g_auto(GStrv) split = g_strsplit(arguments, " ", -1);
    g_strv_builder_add(list, builder->toolkit->nvcc);
    g_strv_builder_addv(list, (const char **)split);
    return list;
}

bool builder_run_nvcc(struct builder *builder, const char *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) list = builder_nvcc_words(builder, arguments);
    return builder_run_list(builder, list, error);
}

bool builder_run_list(struct builder *builder, GStrvBuilder *words, GError **error)
{
    g_auto(GStrv) list = g_strv_builder_end(words);
    return builder_run(builder, (const char *const *)list, error);
}

bool builder_check_compiler(struct builder *builder, GError **error)
{
    struct build probe = {.folder = builder->build->folder};
    struct builder prober = {&probe, builder->toolkit, .supervision = builder->supervision};
    g_autofree char *path = g_build_filename(probe.folder, "probe.cu", NULL);
    bool has_run = file_write(path, "", 0, error) &&
                   builder_run_nvcc(&prober, "-gencode " SIMULATOR_TARGET " -c probe.cu", error);
    g_autofree char *log = probe.log;
    return has_run && (prober.has_succeeded || fail(error, EXIT_CANNOT_GRADE,
                                                    "nvcc cannot compile even an empty file; '%s "
                                                    "doctor' may know why. It said:\n%.800s",
                                                    program_name(), g_strstrip(log)));
}

bool builder_link_into_folder(const struct builder *builder, const char *name, const char *target,
                              GError **error)
{
    g_autofree char *path = g_build_filename(builder->build->folder, name, NULL);
    return symlink(target, path) == 0 || errno == EEXIST ||
           fail(error, EXIT_CANNOT_GRADE, "cannot write %s: %s", path, g_strerror(errno));
}

char **builder_undefined_symbols(const struct builder *builder, const char *const *files,
                                 GError **error)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_strv_builder_add_many(list, "nm", "--undefined-only", "--portability", "--", NULL);
    g_strv_builder_addv(list, (const char **)files);
    g_auto(GStrv) words = g_strv_builder_end(list);
    struct process_outcome outcome;
    if (!run_tool(builder, (const char *const *)words, &outcome, error))
        return NULL;

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
    g_auto(GStrv) lines = g_strsplit(outcome.output->str, "\n", -1);
    process_outcome_clear(&outcome);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_suffix(g_strchomp(*line), " U"))
            continue;
        (*line)[strcspn(*line, " @")] = '\0';
        if (g_hash_table_add(seen, *line))
            g_strv_builder_add(symbols, *line);
    }
    return g_strv_builder_end(symbols);
}

bool symbols_match(char **symbols, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, TEXT_BYTES, 0, NULL);
    while (*symbols && !g_regex_match(regex, *symbols, 0, NULL))
        symbols++;
    return *symbols;
}

bool symbols_make_loose_streams(char **symbols)
{
    return symbols_match(symbols, "^cudaStreamCreateWith");
}

bool symbols_read_input(char **symbols)
{
    return symbols_match(symbols, "^(stdin|_ZSt\\dw?cin|(__isoc\\d+_)?v?w?scanf|getw?char\\w*|"
                                  "(__)?(gets|read|fdopen)(_chk)?)$");
}

bool symbols_leave_traces(char **symbols)
{
    return symbols_match(
        symbols, "^((unlink|rename|mkdir|mkfifo|link|symlink|f?chmod|f?chown)(at2?)?|remove|rmdir|"
                 "truncate(64)?|(__)?openat\\w*|__open\\w*_2|mk[dos]*temps?(64)?|utimes?|utimensat|"
                 "shm_open|shmget|sem_open|socket|system|popen|exec[lv]\\w*|posix_spawnp?|kill|"
                 "syscall|MPI_Init\\w*)$|"
                 "^_ZN\\w*10filesystem\\w*?\\d(remove|rename|resize|copy|create|permissions)");
}

bool builder_survey(struct builder *builder, const char *ptx, struct survey *survey, GError **error)
{
    g_autofree char *program = path_of_library("survey_ptx");
    g_auto(GStrv) roots = foreign_roots_new(builder->toolkit->folder);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_strv_builder_add_many(list, program, ptx, NULL);
    g_strv_builder_addv(list, (const char **)roots);
    if (!builder_run_list(builder, list, error))
        return false;
    const char *log = builder->build->log;
    survey->has_unset_variable |= strstr(log, "unset_variable") != NULL;
    survey->has_shared_scalar |= strstr(log, "shared_scalar") != NULL;
    survey->has_local_array |= strstr(log, "local_array") != NULL;
    g_autofree char *path = g_canonicalize_filename(ptx, builder->build->folder);
    char *text;
    if (survey->ptx && g_file_get_contents(path, &text, NULL, NULL))
        g_ptr_array_add(survey->ptx, text);
    return true;
}
