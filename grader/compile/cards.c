#include "grader/compile/cards.h"

#include <stdlib.h>
#include <string.h>

#include "grader/support/paths.h"
#include "grader/support/text.h"

#define BEYOND_SIMULATOR                                                                   \
    "\\b(wgmma|tcgen05|setmaxnreg|multimem|mapa|mma\\.sp)[.:]|\\basync\\.bulk|%n?cluster|" \
    "barrier\\.cluster|\\.e[2-5]m[1-3]|\\.ue8m0|\\.f32x2|\\.v8\\.[bfsu]32|\\.b128\\s+%?\\w+,"

char *card_target(unsigned capability)
{
    return g_strdup_printf("arch=compute_%u,code=compute_%u", capability, capability);
}

char *read_ptx(const char *path)
{
    g_autofree char *contents = NULL;
    size_t bytes = 0;
    const char *start = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                                g_file_get_contents(path, &contents, &bytes, NULL)
                            ? memmem(contents, bytes, "\n.version ", strlen("\n.version "))
                            : NULL;
    return g_strdup(start ? start : "");
}

unsigned ptx_capability(const char *ptx)
{
    const char *target = strstr(ptx, "\n.target sm_");
    return target ? (unsigned)strtoul(target + strlen("\n.target sm_"), NULL, 10) : 0;
}

struct attempts {
    struct builder *builder;
    card_attempt *attempt;
    void *context;
};

static bool try_for(const struct attempts *attempts, unsigned capability, GError **error)
{
    g_autofree char *target = card_target(capability);
    return attempts->attempt(attempts->context, target, error);
}

// If it fails too, the first failure is the one to show.
static bool try_instead(const struct attempts *attempts, unsigned capability, const char *suffix,
                        GError **error)
{
    g_autofree char *target = g_strdup_printf("arch=compute_%u%s,code=compute_%u%s", capability,
                                              suffix, capability, suffix);
    struct build *build = attempts->builder->build;
    g_autofree char *first_log = g_strdup(build->log);
    if (!attempts->attempt(attempts->context, target, error))
        return false;
    if (!attempts->builder->has_succeeded) {
        g_free(build->log);
        build->log = g_steal_pointer(&first_log);
    }
    return true;
}

static bool is_beyond_simulator(const char *ptx)
{
    g_autoptr(GRegex) beyond =
        g_regex_new(BEYOND_SIMULATOR, TEXT_BYTES | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match(beyond, ptx, 0, NULL);
}

// An #if with no #else leaves a kernel that changes nothing.
static unsigned count_idle_kernels(const char *ptx)
{
    g_autoptr(GRegex) effect = g_regex_new("\\b(st|atom|red|sust|wmma\\.store)\\.|\\bcall\\b",
                                           TEXT_BYTES | G_REGEX_OPTIMIZE, 0, NULL);
    unsigned count = 0;
    for (const char *start = ptx, *end;
         (start = strstr(start, ".entry ")) && (end = strstr(start, "\n}\n")); start = end)
        count += !g_regex_match_full(effect, start, end - start, 0, 0, NULL, NULL);
    return count;
}

static bool try_earlier_way(const struct attempts *attempts, unsigned capability,
                            const char *output, GError **error)
{
    g_autofree char *ptx = read_ptx(output);
    g_autofree char *contents = NULL;
    size_t bytes = 0;
    if (!is_beyond_simulator(ptx) || !g_file_get_contents(output, &contents, &bytes, NULL))
        return true;
    if (!try_instead(attempts,
                     capability > PORTABLE_CAPABILITY ? PORTABLE_CAPABILITY : USUAL_CAPABILITY, "",
                     error))
        return false;
    g_autofree char *earlier = read_ptx(output);
    if (attempts->builder->has_succeeded && !is_beyond_simulator(earlier) &&
        count_idle_kernels(earlier) <= count_idle_kernels(ptx))
        return true;
    attempts->builder->has_succeeded = true;
    return file_write(output, contents, bytes, error);
}

bool compile_for_card(struct builder *builder, const char *output, card_attempt *attempt,
                      void *context, GError **error)
{
    const struct attempts attempts = {builder, attempt, context};
    unsigned asked = builder->card.capability, capability = card_for(asked)->capability;
    if (!try_for(&attempts, capability, error))
        return false;
    // The toolkit may be older than the card.
    while (capability > USUAL_CAPABILITY && !builder->has_succeeded &&
           strstr(builder->build->log, "Unsupported gpu architecture"))
        if (!try_for(&attempts, capability = card_for(capability - 1)->capability, error))
            return false;
    if (capability == USUAL_CAPABILITY)
        return true;

    // From 9.0 on, nvcc has ptxas look through PTX, and that takes wgmma only for compute_90a.
    bool is_refused =
        !builder->has_succeeded && strstr(builder->build->log, "Ptx assembly aborted");
    const char *suffix = is_refused ? "a" : "";
    if (is_refused && !try_instead(&attempts, capability, suffix, error))
        return false;
    if (builder->has_succeeded)
        return try_earlier_way(&attempts, capability, output, error);
    if (asked != capability && !try_instead(&attempts, asked, suffix, error))
        return false;
    return builder->has_succeeded || (builder->card.is_certain && !is_refused) ||
           try_instead(&attempts, USUAL_CAPABILITY, "", error);
}
