# Uses an installed heapproof, or else the sources in subprojects/heapproof.
project('tiny', 'c', meson_version: '>= 1.0.0')

harness = dependency('heapproof-fuzz', fallback: 'heapproof')
target = executable('fuzz-tiny', 'tiny.c', 'adapter.c', c_args: '-DWITH_WALKER',
                    dependencies: harness)

test('regress', find_program('heapproof'),
     args: ['replay', target, meson.current_source_dir() / 'regress'])
