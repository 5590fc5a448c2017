"""Configures lit for the end-to-end tests.

A test is a .test file of RUN lines or a plain bash script, NAME.sh. Folders
named support or Inputs hold no tests. support/ltod_format.py says what
surrounds each test, and support/helpers.sh what it can call.
"""

import os
import pathlib
import site

config = globals()["config"]
params = globals()["lit_config"].params

here = pathlib.Path(__file__).resolve().parent
source = here.parents[1]
build = pathlib.Path(params.get("build", source / "build")).resolve()
llvm = params.get("llvm", "/usr/lib/llvm-22/bin")

site.addsitedir(str(here / "support"))
import ltod_format  # noqa: E402

config.name = "ltod"
config.test_format = ltod_format.IsolatedTest()
config.suffixes = [".test", ".sh"]
config.detect_leaks = True
config.excludes = ["support", "Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "tests" / "e2e")
config.substitutions += [("%{build}", str(build)), ("%{source}", str(source))]
config.environment.update(
    PATH=os.pathsep.join([str(build / "bin"), llvm, os.environ["PATH"]]),
    HOME=os.path.expanduser("~"),
    LC_ALL="C.UTF-8",
    BUILD=str(build),
    SOURCE=str(source),
    LTOD_CONFIG="/dev/null",
    LTOD_FALLBACK="0",
    LTOD_TEST_THOROUGH=os.environ.get("LTOD_TEST_THOROUGH", "0"),
)

if params.get("sanitize"):
    config.available_features.add("sanitize")
if os.geteuid() == 0:
    config.available_features.add("root")
