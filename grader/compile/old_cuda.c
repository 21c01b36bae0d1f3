#include "grader/compile/old_cuda.h"

#include "grader/support/text.h"

// nvcc quotes a name with ", and the host's compiler with ' or with curly quotes.
#define QUOTED(names) "(?:\"|'|‘)(?:" names ")(?:\"|'|’)"
#define IN_ERROR(pattern) "\\berror\\b.*" pattern

// What is wrong with a call's arguments is said without its name, which is in the line of code.
#define IN_CODE_OF_ERROR(pattern) "\\berror\\b.*\\n.*" pattern

#define REMOVED_FIELDS                                                              \
    "clockRate|memoryClockRate|deviceOverlap|kernelExecTimeoutEnabled|computeMode|" \
    "maxTexture1DLinear|singleToDoublePrecisionPerfRatio|cooperativeMultiDeviceLaunch"
#define REMOVED_FUNCTIONS                                                     \
    "cudaThread(?:Synchronize|Exit|[GS]etLimit|[GS]etCacheConfig)|"           \
    "cudaStreamGetCaptureInfo_v2|__shfl(?:_up|_down|_xor)?|saturate|u?mul24|" \
    "int_as_float|float_as_int"
#define CHANGED_FUNCTIONS                                                                 \
    "\\bcuda(?:MemPrefetchAsync|MemAdvise|Graph(?:Add|Remove)Dependencies|GraphGetEdges|" \
    "GraphAddNode|GraphNodeGetDependen(?:cies|tNodes)|StreamGetCaptureInfo|"              \
    "StreamUpdateCaptureDependencies)\\b"

static const struct {
    const char *header;
    const char *pattern;
} needs[] = {
    {"old_cuda.h", IN_ERROR(QUOTED(REMOVED_FIELDS "|" REMOVED_FUNCTIONS))},
    {"old_cuda.h", IN_ERROR(CHANGED_FUNCTIONS)},
    {"old_cuda.h", IN_CODE_OF_ERROR(CHANGED_FUNCTIONS)},
    // In a call of several lines, the line of code may not be the one with the name.
    {"old_cuda.h", IN_ERROR("\\bcuda(?:MemLocation|GraphEdgeData)\\b")},
    {"old_cuda.h", "\\(\\) is not valid on compute_70 and above"},
    {"old_atomic_add.h",
     IN_ERROR("\\batomicAdd\\(double \\*, double\\)\" has already been defined")},
    {"old_textures.h", IN_ERROR("\\btexture is not a template")},
    {"old_textures.h", IN_ERROR(QUOTED("textureReference|cudaBindTexture\\w*|cudaUnbindTexture"))},
    {"old_surfaces.h", IN_ERROR("\\bsurface is not a template")},
    {"old_surfaces.h", IN_ERROR(QUOTED("surfaceReference|cudaBindSurfaceToArray"))},
    {"thrust/functional.h", IN_CODE_OF_ERROR("\\b(?:(?:un|bin)ary_function|thrust::identity)\\b")},
    {"thrust/device_vector.h",
     IN_ERROR("\"thrust\" has no member "
              "\"(?:host_vector|sequence|m(?:in|ax|inmax)_element|device|host)\"")},
};

bool old_cuda_add_headers(GPtrArray *headers, const char *compiler_log)
{
    unsigned known = headers->len;
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        if (!g_ptr_array_find_with_equal_func(headers, needs[i].header, g_str_equal, NULL) &&
            g_regex_match_simple(needs[i].pattern, compiler_log, TEXT_BYTES, 0))
            g_ptr_array_add(headers, (char *)needs[i].header);
    }
    return headers->len > known;
}

char **old_cuda_notes(const char *compiler_log)
{
    // As nvcc's front end puts it, or the host's compiler.
    g_autoptr(GRegex) warning = g_regex_new(
        "^(.+?)[(:](\\d+)[):].*\\bwarning\\b.*?(?:\\(\"|: )(CUDA 1\\d .*?)(?:\"\\)| \\[-W.*)?$",
        TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(warning, compiler_log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *note = g_match_info_expand_references(match, "\\1:\\2: note: \\3", NULL);
        if (g_hash_table_add(said, g_match_info_fetch(match, 3)))
            g_strv_builder_add(notes, note);
    }
    return g_strv_builder_end(notes);
}
