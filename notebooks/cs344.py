"""`%load_ext cs344` adds the cell magic `%%cs344`. See docs/notebook.md."""

import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pexpect
from IPython.core.interactiveshell import InteractiveShell


class Interrupted(Exception):
    """Stops "Run all", without a traceback to bury the report of where the program was."""

    def _render_traceback_(self) -> list[str]:
        return []


def program() -> Path:
    """bin/cs344 of the installation in share/cs344/, or else the launcher of a checkout."""
    home = Path(__file__).resolve().parents[1]
    installed = home / "../../bin/cs344"
    return installed if home.parent.name == "share" and installed.is_file() else home / "cs344"


def cs344(line: str, cell: str) -> None:
    """Compile the cell as a CUDA program, run it and check it: %%cs344 [OPTIONS] [-- ARGS]"""
    with TemporaryDirectory() as folder:
        source = Path(folder, "cell.cu")
        # The magic is line 1, so findings have the numbers that the editor shows.
        source.write_text("\n" + cell, encoding="utf-8")
        check = shlex.join([str(program()), "check", str(source), "-I."])
        # On a terminal, the program's output comes a line at a time, and Ctrl-C can be typed.
        arguments = ["-c", f"CS344_NOTEBOOK=1 exec {check} </dev/null {line}"]
        with pexpect.spawn("sh", arguments, encoding="utf-8", codec_errors="replace") as child:
            child.logfile_read = sys.stdout
            try:
                child.expect(pexpect.EOF, timeout=None)
            except KeyboardInterrupt:
                child.sendintr()
                child.expect(pexpect.EOF, timeout=None)
                raise Interrupted from None


def load_ipython_extension(shell: InteractiveShell) -> None:
    shell.magics_manager.register_function(cs344, "cell")
