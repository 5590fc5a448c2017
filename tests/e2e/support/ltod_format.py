"""A lit test format that gives each test a directory and a daemon of its own.

The test starts in a new directory, %t, with LTOD_DIR set to %t.ltod. The parts
of a .test file (`//--- NAME` or `#--- NAME`) are there already. Every
daemon whose cache is there, or anywhere under %t, is stopped afterwards. A
sanitizer's report from any process, even one that nobody waits for, fails it.
"""

import pathlib
import shlex
import shutil
import subprocess

import lit.formats
import lit.Test
import lit.TestRunner

HELPERS = shlex.quote(str(pathlib.Path(__file__).with_name("helpers.sh")))
RUN_LINES = [
    "if grep -Eq '^(//|.)--- ' '%s'; then split-file '%s' '%t'; fi",
    "cd '%t'",
    f"source {HELPERS}",
]
# A shell of its own, because lit's chain of && would switch errexit off.
SCRIPT = [
    "cd '%t'",
    "bash -Eeuo pipefail -c 'source \"$1\"; trap report_failure ERR; "
    f"source \"$0\"' '%s' {HELPERS}",
]


def stop_daemons(directories, environment):
    for directory in directories:
        for socket in directory.glob("**/v1/socket"):
            subprocess.run(
                "ltod stop",
                shell=True,
                env={**environment, "LTOD_DIR": str(socket.parents[1])},
                capture_output=True,
                timeout=60,
            )


def sanitizer_options(reports, detect_leaks):
    log = f"log_path='{reports}/report'"
    return {
        # Some tests crash LLVM on purpose, and expect an ordinary signal.
        "ASAN_OPTIONS": f"{log}:handle_segv=0:detect_leaks={int(detect_leaks)}",
        "UBSAN_OPTIONS": f"{log}:handle_segv=0:print_stacktrace=1",
    }


class IsolatedTest(lit.formats.ShTest):
    def execute(self, test, lit_config):
        work = pathlib.Path(lit.TestRunner.getTempPaths(test)[1] + ".tmp")
        cache = pathlib.Path(f"{work}.ltod")
        reports = pathlib.Path(f"{work}.reports")
        for directory in (work, cache, reports):
            shutil.rmtree(directory, ignore_errors=True)
        work.mkdir(parents=True)
        path = pathlib.Path(test.getSourcePath())
        environment = test.config.environment
        environment.update(LTOD_DIR=str(cache), HERE=str(path.parent))
        environment.update(sanitizer_options(reports, test.config.detect_leaks))
        preamble = SCRIPT if path.suffix == ".sh" else RUN_LINES
        try:
            result = lit.TestRunner.executeShTest(
                test, lit_config, True, preamble_commands=preamble
            )
        finally:
            stop_daemons((work, cache), environment)
        if found := [report.read_text() for report in reports.glob("*")]:
            return lit.Test.Result(lit.Test.FAIL, "\n".join([result.output, *found]))
        return result
