# shellcheck shell=bash
# The page draws itself in a browser, and shows hostile names as text.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

draw_last_link() {
  ltod report --html -o page.html
  # Chromium refuses to run as root with its sandbox.
  chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --user-data-dir=profile --dump-dom "file://$PWD/page.html" 2>browser.log |
    grep -v 'id="report"' >dom.html
}

link_hostile
draw_last_link
expect_match title "$(<dom.html)" '<title>&lt;b&gt;out - ltod report</title>'
expect "bars of the timeline" "$(grep 'id="timeline"' dom.html | grep -o 'class="box"' | wc -l)" 5
expect_match steps "$(grep 'id="steps"' dom.html)" '>objects<'
grep 'id="flame"' dom.html | grep -qF '>Box&lt;Box&lt;char*, 1&gt;, '
grep -qF '>&lt;/script&gt;&lt;!--&lt;script&gt;.cpp<' dom.html
grep -qF '>&lt;img src=x onerror=document.title=1337&gt;&amp;amp;' dom.html
grep -qF '\u{1b}[2J\u{7}' dom.html

mkdir -p deep/a deep/b
echo 'int main(void) { return 0; }' >deep/a/only.c
echo 'int other;' >deep/b/other.c
thin_cc "$PWD"/deep/*/*.c
ltod_link only.o other.o -o program
draw_last_link
expect_match "a bar without the shared folder" "$(grep 'id="timeline"' dom.html)" '>a/only.c<'
