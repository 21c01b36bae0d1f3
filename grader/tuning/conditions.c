#include "grader/tuning/conditions.h"

#include <sys/stat.h>

#include "grader/compile/cache.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"

// By size and date, as make goes: reading all of them would take as long as a small profile.
static void digest_build(GChecksum *checksum)
{
    g_autofree char *for_sets = path_of_library("libcs344_simulator.a");
    g_autofree char *for_programs = path_of_library(RUNTIME_LIBRARY);
    const char *const paths[] = {"/proc/self/exe", for_sets, for_programs};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat status = {0};
        stat(paths[i], &status);
        const int64_t marks[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        g_checksum_update(checksum, (const guchar *)marks, sizeof marks);
    }
    g_autofree char *utils = path_of_resource("utils");
    cache_digest_folder(checksum, utils);
}

static GChecksum *start_digest(const struct card_model *card, uint64_t seed, const char *toolkit)
{
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
#define VALUE_OF(constant) card->constant,
    const double constants[] = {CARD_CONSTANTS(VALUE_OF)};
    g_checksum_update(checksum, (const guchar *)constants, sizeof constants);
    g_checksum_update(checksum, (const guchar *)&seed, sizeof seed);
    cache_digest_text(checksum, toolkit);
    digest_build(checksum);
    return checksum;
}

char *conditions_of_case(const struct lab *lab, const struct grade_options *options)
{
    g_autoptr(GChecksum) checksum =
        start_digest(options->profiled_card, options->seed, lab->toolkit.identity);
    cache_digest_text(checksum, options->set->name);
    cache_digest_text(checksum, options->only_case->name);
    set_digest(options->set, checksum);
    return g_strdup(g_checksum_get_string(checksum));
}

// nvcc's options are not among them: to try another -DTILE is to tune.
char *conditions_of_program(const struct check_options *options, const char *toolkit_version)
{
    g_autoptr(GChecksum) checksum = start_digest(&options->card, options->seed, toolkit_version);
    for (const char *const *argument = options->arguments; *argument; argument++)
        cache_digest_text(checksum, *argument);
    return g_strdup(g_checksum_get_string(checksum));
}

char *conditions_key(const char *conditions, const char *kind, const char *subject)
{
    g_autofree char *text = g_strjoin("\n", kind, conditions, subject, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}
