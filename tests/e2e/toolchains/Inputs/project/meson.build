project('example', 'c')
executable('program', 'main.c', link_with: static_library('triple', 'triple.c'))
