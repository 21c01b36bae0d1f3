// The sandbox starts empty. It is shown the system's programs, the toolkit, the course's headers
// and one working folder, and whatever is secret among those is covered up again.
#include "grader/classroom/sandbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/classroom/trial.h"
#include "grader/support/paths.h"

#define SCRATCH_BYTES "134217728"

struct mount {
    char *path;
    char *link_target; // NULL unless it is a link
    bool is_secret;
};

static void mount_clear(void *data)
{
    struct mount *mount = data;
    g_free(mount->path);
    g_free(mount->link_target);
}

static bool lies_in(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && (length == 1 || !path[length] || path[length] == '/');
}

static void show(GArray *mounts, const char *path)
{
    g_autofree char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    if (!real || g_str_equal(real, "/") ||
        (home && lies_in(home, real) && !g_str_equal(real, "/usr")))
        return;
    g_autofree char *spelled = g_canonicalize_filename(path, NULL);
    if (!g_str_equal(spelled, real))
        g_array_append_val(mounts, ((struct mount){g_strdup(spelled), g_strdup(real), false}));
    g_array_append_val(mounts, ((struct mount){.path = g_strdup(real)}));
}

static void hide(GArray *mounts, const char *path)
{
    struct mount mount = {.path = realpath(path, NULL), .is_secret = true};
    if (mount.path)
        g_array_append_val(mounts, mount);
}

// A compiler needs the folders beside its bin/, such as those of a conda environment or a module.
static void show_program(GArray *mounts, const char *name)
{
    g_autofree char *program = g_find_program_in_path(name);
    g_autofree char *real = program ? realpath(program, NULL) : NULL;
    const char *paths[] = {program, real};
    for (size_t i = 0; real && i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *folder = g_path_get_dirname(paths[i]);
        g_autofree char *prefix = g_path_get_dirname(folder);
        show(mounts, folder);
        if (g_str_has_suffix(folder, "/bin") && !g_str_has_suffix(prefix, "/.local"))
            show(mounts, prefix);
    }
}

static void show_tools(GArray *mounts, const struct toolkit *toolkit)
{
    static const char *const system[] = {"/usr",
                                         "/bin",
                                         "/sbin",
                                         "/lib",
                                         "/lib64",
                                         "/etc/alternatives",
                                         "/etc/ld.so.cache",
                                         "/etc/ld.so.conf",
                                         "/etc/ld.so.conf.d"};
    for (size_t i = 0; i < G_N_ELEMENTS(system); i++)
        show(mounts, system[i]);
    show(mounts, toolkit->folder);
    show_program(mounts, toolkit->nvcc);
    // Debian's and Ubuntu's is a link into /etc, and nvcc cannot find its own parts without it.
    g_autofree char *profile = g_build_filename(toolkit->folder, "bin", "nvcc.profile", NULL);
    show(mounts, profile);
    show_program(mounts, toolkit->host_compiler);
    show_program(mounts, "addr2line");
    const char *search_path = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        show(mounts, *folder);

    g_autofree char *utils = path_of_resource("utils");
    g_autofree char *libraries = path_of_library("");
    show(mounts, utils);
    show(mounts, libraries);
}

static void hide_secrets(GArray *mounts, const struct lab *lab, const char *const *secrets)
{
    g_autofree char *course = path_of_course();
    const char *ours[] = {course,
                          "/usr/share/cs344",
                          "/usr/local/share/cs344",
                          g_get_home_dir(),
                          g_get_user_cache_dir(),
                          g_getenv("CS344_CACHE"),
                          lab->workspace->folder};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++) {
        if (ours[i])
            hide(mounts, ours[i]);
    }
    for (; *secrets; secrets++)
        hide(mounts, *secrets);
}

// A folder comes before what is in it, and is shown before it is covered.
static int compare_mounts(const void *first, const void *second)
{
    const struct mount *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    return order ? order : a->is_secret - b->is_secret;
}

static bool is_in_sight(const GArray *mounts, unsigned index)
{
    const char *path = g_array_index(mounts, struct mount, index).path;
    while (index-- > 0) {
        const struct mount *outer = &g_array_index(mounts, struct mount, index);
        if (lies_in(path, outer->path))
            return !outer->is_secret;
    }
    return false;
}

static void add_mounts(GStrvBuilder *words, GArray *mounts, GStrvBuilder *last_words)
{
    g_array_sort(mounts, compare_mounts);
    for (unsigned i = 0; i < mounts->len; i++) {
        const struct mount *mount = &g_array_index(mounts, struct mount, i);
        if (mount->is_secret != is_in_sight(mounts, i))
            continue;
        // Left to itself, bubblewrap would make the folders on the way for their owner alone.
        g_autofree char *parent = g_path_get_dirname(mount->path);
        g_strv_builder_add_many(words, "--dir", parent, NULL);
        if (mount->link_target) {
            g_strv_builder_add_many(words, "--symlink", mount->link_target, mount->path, NULL);
        } else if (!mount->is_secret) {
            g_strv_builder_add_many(words, "--ro-bind", mount->path, mount->path, NULL);
        } else if (g_file_test(mount->path, G_FILE_TEST_IS_DIR)) {
            g_strv_builder_add_many(words, "--tmpfs", mount->path, NULL);
            g_strv_builder_add_many(last_words, "--remount-ro", mount->path, NULL);
        } else {
            g_strv_builder_add_many(words, "--ro-bind", "/dev/null", mount->path, NULL);
        }
    }
}

static void add_gpu(GStrvBuilder *words)
{
    g_strv_builder_add_many(words, "--ro-bind-try", "/sys", "/sys", NULL);
    g_autoptr(GDir) devices = g_dir_open("/dev", 0, NULL);
    for (const char *name; devices && (name = g_dir_read_name(devices));) {
        g_autofree char *path = g_build_filename("/dev", name, NULL);
        if (g_str_has_prefix(name, "nvidia") || g_str_equal(name, "dxg")) // WSL2's
            g_strv_builder_add_many(words, "--dev-bind", path, path, NULL);
    }
}

// A worker gets an empty folder in memory, so that nothing lasts from one case to the next.
static void add_working_folder(GStrvBuilder *words, const struct lab *lab, bool knows_size)
{
    g_strv_builder_add_many(words, "--dir", lab->workspace->folder, NULL);
    g_strv_builder_add_many(words, "{tool}--bind", "{tool}{folder}", "{tool}{folder}", NULL);
    if (knows_size)
        g_strv_builder_add_many(words, "{built}--size", "{built}" SCRATCH_BYTES, NULL);
    g_strv_builder_add_many(words, "{built}--tmpfs", "{built}{folder}", "{built}--ro-bind",
                            "{built}{program}", "{built}{program}", "--chdir", "{folder}", NULL);
}

static char **make_words(const struct lab *lab, const char *bwrap, GArray *mounts, bool has_gpu)
{
    const char *folder = lab->workspace->folder;
    g_autofree char *help = process_capture(&(struct supervision){.workspace = lab->workspace},
                                            folder, (const char *[]){bwrap, "--help", NULL}, NULL);
    bool knows_size = help && strstr(help, "--size");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, bwrap, "--die-with-parent", "--unshare-pid", "--unshare-net",
                            "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", NULL);
    // Root has no use for this: no limit on processes binds it, so it becomes another user instead.
    if (geteuid() != 0)
        g_strv_builder_add(words, "--unshare-user");
    g_strv_builder_add_many(words, "--proc", "/proc", "--dev", "/dev", NULL);
    if (has_gpu)
        add_gpu(words);
    if (knows_size)
        g_strv_builder_add_many(words, "--size", SCRATCH_BYTES, NULL);
    g_strv_builder_add_many(words, "--perms", "1777", "--tmpfs", "/tmp", NULL);

    g_autoptr(GStrvBuilder) last_words = g_strv_builder_new();
    add_mounts(words, mounts, last_words);
    add_working_folder(words, lab, knows_size);
    g_auto(GStrv) last = g_strv_builder_end(last_words);
    g_strv_builder_addv(words, (const char **)last);
    g_autofree char *confine = path_of_library("confine");
    g_strv_builder_add_many(words, "--remount-ro", "/dev", "--remount-ro", "/", confine, NULL);
    return g_strv_builder_end(words);
}

char **sandbox_open(const struct lab *lab, const char *const *secrets, bool has_gpu, GError **error)
{
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    if (!bwrap) {
        fail(error, EXIT_CANNOT_GRADE, "bubblewrap is not installed (apt-get install bubblewrap)");
        return NULL;
    }
    g_autoptr(GArray) mounts = g_array_new(FALSE, FALSE, sizeof(struct mount));
    g_array_set_clear_func(mounts, mount_clear);
    show_tools(mounts, &lab->toolkit);
    hide_secrets(mounts, lab, secrets);
    g_auto(GStrv) words = make_words(lab, bwrap, mounts, has_gpu);
    return trial_start(lab, words, error) && trial_compile(lab, words, error)
               ? g_steal_pointer(&words)
               : NULL;
}

char **sandbox_open_as_other_user(const struct lab *lab, GError **error)
{
    if (geteuid() != 0) {
        fail(error, EXIT_CANNOT_GRADE, "only root can run a submission as another user");
        return NULL;
    }
    // That user must be able to reach its own folder in the workspace.
    chmod(lab->workspace->folder, 0711);
    g_autofree char *confine = path_of_library("confine");
    g_auto(GStrv) words = g_strdupv((char *[]){confine, NULL});
    return trial_start(lab, words, error) ? g_steal_pointer(&words) : NULL;
}
