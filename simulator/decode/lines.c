// Tells the student's source lines from those of the toolkit's headers.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/program.h"

static bool lies_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return length && strncmp(path, folder, length) == 0 &&
           (path[length] == '/' || folder[length - 1] == '/');
}

static bool is_foreign(const struct program *program, const char *path)
{
    char *real_path = realpath(path, NULL);
    bool foreign = false;
    for (int i = 0; program->foreign_roots && i < MAX_FOREIGN_ROOTS; i++)
        foreign |= lies_under(path, program->foreign_roots[i]) ||
                   (real_path && lies_under(real_path, program->foreign_roots[i]));
    free(real_path);
    return foreign;
}

// Not done on loading, which happens before the job has been read.
static void number_files(struct module *module)
{
    struct program *program = module->program;
    module->files_are_known = true;
    for (uint32_t i = 0; i < module->syntax.files.count; i++) {
        const struct ptx_file *file = &module->syntax.files.items[i];
        if (is_foreign(program, file->path) || program->files.count >> (32 - LINE_BITS))
            continue;
        table_set(&module->file_numbers, file->number, NULL, 0,
                  (void *)(uintptr_t)program->files.count);
        ARRAY_PUSH(program->files, file->path);
    }
}

source_line module_source_line(struct module *module, const struct ptx_location *location)
{
    if (!module->files_are_known)
        number_files(module);
    for (; location; location = location->inlined_at) {
        uintptr_t file = (uintptr_t)table_get(&module->file_numbers, location->file, NULL, 0);
        if (file)
            return (source_line)file << LINE_BITS | line_number(location->line);
    }
    return 0;
}

const struct line_chain *module_line_chain(struct module *module,
                                           const struct ptx_location *location)
{
    source_line line = module_source_line(module, location);
    if (!line_number(line))
        return NULL;
    while (!table_get(&module->file_numbers, location->file, NULL, 0))
        location = location->inlined_at;
    struct line_chain chain = {line, module_line_chain(module, location->inlined_at)};
    return arena_copy(&module->syntax.arena, &chain, sizeof chain);
}

bool module_lies_in(const struct module *module, const struct ptx_location *location,
                    const char *part)
{
    for (uint32_t i = 0; location && i < module->syntax.files.count; i++)
        if (module->syntax.files.items[i].number == location->file)
            return strstr(module->syntax.files.items[i].path, part) != NULL;
    return false;
}

const char *program_file_of(const struct program *program, source_line line)
{
    return program->files.items[line >> LINE_BITS];
}
