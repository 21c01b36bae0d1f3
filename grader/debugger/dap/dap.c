#include "grader/debugger/dap/dap.h"
enum exit_code debug_for_editor(const struct target_request *request, struct wanted_finding wanted,
                                GError **error)
{
    (void)request;
    (void)wanted;
    (void)error;
    return 0;
}
