# shellcheck shell=bash
# The quickstart's example shows the edit, and explains the relink.

output=$("$SOURCE/deploy/example/demo")
expect_match relink "$output" 'from the first link.*from the second link'
expect_match explanation "${output#*ltod explain}" 'greeting\.[co]'
