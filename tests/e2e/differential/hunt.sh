# shellcheck shell=bash
# A seeded minute of the differential hunt.

"$SOURCE/tests/hunt/run" --bin "$BUILD/bin" --work hunt --seconds 60 --edits 15 --jobs 1
for reused in module_hits imports_skipped functions_reused code_reused; do
  (($(LTOD_DIR=hunt/cache counter $reused) > 0)) || fail "the edits never led to $reused"
done
