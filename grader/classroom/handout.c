// Only what is named here goes in, so whatever else lies in the instructor's checkout stays there.
#include "grader/classroom/handout.h"

#include <string.h>
#include <sys/stat.h>

#include "grader/classroom/handout_page.h"
#include "grader/sets/code.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static const char *const parts[] = {
    "CMakeLists.txt",  "LICENSE",       "cs344",           "cs344-nvcc",
    "environment.yml", ".clang-format", ".gitattributes",  "cmake",
    "datasets",        "docs",          "editors",         "grader",
    "notebooks",       "simulator",     "student/.clangd", "utils"};

// Hidden files, backups, keys, pages that are not for students, and all CUDA files but ours.
static const char *const left_out =
    "(?<!^student)/\\.|(~|\\.(bak|orig|key|zip|csv|pyc))$|"
    "^docs/"
    "(instructors|gradebook|keys|gradescope|grading-machines|copying|adding-a-set|set-reference|"
    "architecture|conformance|performance)\\.md$|"
    "^(?!problem_sets/[^/]+/student_func\\.cu$|utils/bench_probes\\.cu$|grader/cli/new_set/"
    "|docs/examples/(reverse|brighten)\\.cu$).*\\.cu$";

static void file_clear(void *data)
{
    struct handout_file *file = data;
    g_free(file->path);
    g_bytes_unref(file->contents);
}

static void add_text(GArray *files, const char *path, const char *text)
{
    struct handout_file file = {g_strdup(path), g_bytes_new(text, strlen(text)), false};
    g_array_append_val(files, file);
}

static bool add_file(GArray *files, const char *full, const char *path, bool is_executable,
                     GError **error)
{
    char *contents;
    size_t bytes;
    if (!g_file_get_contents(full, &contents, &bytes, error))
        return false;
    struct handout_file file = {g_strdup(path), g_bytes_new_take(contents, bytes), is_executable};
    g_array_append_val(files, file);
    return true;
}

static bool add_tree(GArray *files, const char *root, const char *path, GError **error)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    struct stat status;
    if (g_regex_match_simple(left_out, path, TEXT_BYTES, 0) || lstat(full, &status) != 0)
        return true;
    if (S_ISREG(status.st_mode))
        return add_file(files, full, path, status.st_mode & S_IXUSR, error);
    if (!S_ISDIR(status.st_mode))
        return true;
    g_autoptr(GDir) entries = g_dir_open(full, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (!add_tree(files, root, inner, error))
            return false;
    }
    return entries != NULL;
}

static void add_front_matter(GArray *files, const struct problem_set *const *sets, bool has_hints)
{
    g_autoptr(GString) order = g_string_new(NULL);
    g_autoptr(GString) readme = g_string_new(NULL);
    g_string_printf(
        readme,
        "# CS344 Lab\n\n"
        "Problem sets in CUDA, and a grader that names the cause and the line of each mistake.\n"
        "It needs Linux or WSL2. Without a GPU, it runs your file in a checking simulator.\n\n"
        "```sh\n./cs344 start %s   # installs what is missing, and gives you a file to fill in\n"
        "./cs344 grade %s\n```\n\n"
        "`./cs344 watch` grades on every save%s and `./cs344 doctor`\n"
        "checks your machine. Hand in `student/SET/student_func.cu`.\n\n"
        "| set | lesson |\n|---|---|\n",
        sets[0]->name, sets[0]->name, has_hints ? ", `./cs344 hint SET` gives a hint," : ",");
    for (; *sets; sets++) {
        const char *name = (*sets)->name;
        // An instructor's set stays a folder, whose C cannot bring the grader down with it.
        g_string_append_printf(order, "%s%s\n", set_is_built_in(*sets) ? "" : "./", name);
        g_autofree char *lesson = set_lesson(*sets);
        g_autofree char *title = g_markup_escape_text((*sets)->title, -1);
        g_string_append_printf(readme, "| `%s` | [%s](problem_sets/%s/%s) |\n", name,
                               g_strdelimit(title, "|[]", ' '), name,
                               lesson ? "README.md" : "student_func.cu");
    }
    g_string_append(
        readme,
        "\nSee also [installing](docs/install.md) and [the commands](docs/commands.md).\n"
        "The solutions that some tables name, such as `tuned.cu`, are not part of this copy.\n");
    add_text(files, "README.md", readme->str);
    add_text(files, "problem_sets/order.txt", order->str);
    // Here, unlike in the course's own repository, the student's files are what is committed.
    add_text(files, ".gitignore", "/build/\n/.toolkit/\n");
}

// By its name, or by being the same text under another.
static bool gives_solution_away(const struct problem_set *set, const struct handout_file *file)
{
    g_autofree char *path = set_solution_file(set, "solution.cu");
    g_autoptr(GFile) place = g_file_new_for_path(path);
    g_autoptr(GBytes) solution = g_file_load_bytes(place, NULL, NULL, NULL);
    return g_regex_match_simple("/(solution|tuned|library)\\.cu$", file->path, TEXT_BYTES, 0) ||
           (solution && g_bytes_equal(solution, file->contents));
}

static bool add_folder_set(GArray *files, const struct problem_set *set, GError **error)
{
    g_autoptr(GPtrArray) names = set_public_files(set, true, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *full = set_file(set, names->pdata[i]);
        g_autofree char *path = g_build_filename("problem_sets", set->name, names->pdata[i], NULL);
        if (!add_file(files, full, path, false, error))
            return false;
        if (gives_solution_away(set, &g_array_index(files, struct handout_file, files->len - 1)))
            return fail(error, EXIT_USAGE,
                        "students would get %s, which is a solution. The skeleton must neither be "
                        "one nor include one.",
                        full);
    }
    return names != NULL;
}

static void remove_hints(GArray *files)
{
    for (unsigned i = files->len; i-- > 0;)
        if (text_matches("^problem_sets/[^/]+/hints\\.md$",
                         g_array_index(files, struct handout_file, i).path))
            g_array_remove_index(files, i);
}

static bool is_of_folder_set(const char *path, const struct problem_set *const *sets)
{
    g_autofree char *name = text_capture("^problem_sets/([^/]+)/", path);
    for (; *sets; sets++)
        if (g_strcmp0(name, (*sets)->name) == 0)
            return !set_is_built_in(*sets);
    return false;
}

static void fit_pages(GArray *files, const struct problem_set *const *sets, bool has_hints)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < files->len; i++) {
        char *path = g_build_filename("/", g_array_index(files, struct handout_file, i).path, NULL);
        while (g_hash_table_add(paths, path))
            path = g_path_get_dirname(path);
    }
    for (unsigned i = 0; i < files->len; i++) {
        struct handout_file *file = &g_array_index(files, struct handout_file, i);
        size_t bytes;
        const char *contents = g_bytes_get_data(file->contents, &bytes);
        if (!g_str_has_suffix(file->path, ".md") || bytes == 0 || memchr(contents, 0, bytes))
            continue;
        struct handout_page page = {file->path, paths, !is_of_folder_set(file->path, sets),
                                    !has_hints && g_str_has_prefix(file->path, "problem_sets/")};
        g_autofree char *text = g_strndup(contents, bytes);
        char *fitted = handout_page_fit(&page, text);
        g_bytes_unref(file->contents);
        file->contents = g_bytes_new_take(fitted, strlen(fitted));
    }
}

GArray *handout_files(const struct problem_set *const *sets, bool has_hints, GError **error)
{
    g_autofree char *root = path_of_course();
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct handout_file));
    g_array_set_clear_func(files, file_clear);
    add_front_matter(files, sets, has_hints);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!add_tree(files, root, parts[i], error))
            return NULL;
    }
    for (const struct problem_set *const *set = sets; *set; set++) {
        g_autofree char *folder = g_build_filename("problem_sets", (*set)->name, NULL);
        if (!(set_is_built_in(*set) ? add_tree(files, root, folder, error)
                                    : add_folder_set(files, *set, error)))
            return NULL;
    }
    if (!has_hints)
        remove_hints(files);
    fit_pages(files, sets, has_hints);
    return g_steal_pointer(&files);
}

bool handout_export(const struct problem_set *const *sets, bool has_hints, const char *folder,
                    GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (entries ? g_dir_read_name(entries) != NULL : g_file_test(folder, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_USAGE, "%s is in the way. Give --output a new or empty folder.",
                    folder);
    g_autoptr(GArray) files = handout_files(sets, has_hints, error);
    for (unsigned i = 0; files && i < files->len; i++) {
        const struct handout_file *file = &g_array_index(files, struct handout_file, i);
        g_autofree char *path = g_build_filename(folder, file->path, NULL);
        size_t bytes;
        const void *contents = g_bytes_get_data(file->contents, &bytes);
        if (!file_write(path, contents, bytes, error))
            return false;
        if (file->is_executable)
            chmod(path, 0755);
    }
    return files != NULL;
}
