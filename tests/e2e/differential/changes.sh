# shellcheck shell=bash
# No small change to a module gets a result that was made for the module before it.
# support/mutate_and_verify.py has the properties.
# UNSUPPORTED: sanitize

thin_cc -g -fPIC -fvisibility=protected "$HERE"/../module/Inputs/{main,library}.c
"$HERE/support/mutate_and_verify.py" --changes 15 main.o library.o

# These are not optimized, so the link's passes have much to change.
thin_cc -fPIC -fvisibility=protected -Xclang -disable-llvm-passes \
  "$HERE/../functions/Inputs/classes.cpp"
"$HERE/support/mutate_and_verify.py" --changes 15 classes.o

for reused in imports_skipped functions_reused code_reused; do
  (($(counter $reused) > 0)) || fail "the changes never led to $reused"
done
