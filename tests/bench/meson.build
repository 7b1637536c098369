subdir('allocators')

stress_loop = executable('stress-loop', 'stress_loop.c', dependencies: dependency('dl'),
                         override_options: faulty_plain)
test('stress_loop_passes_the_base', stress_loop, args: [faulty_modules['base'], '0.1'],
     suite: 'faulty')
test('stress_loop_finds_a_common_fault', find_program('sh'), suite: 'faulty',
     args: ['-c', '"$0" "$1" | grep "^found .* misaligned$"', stress_loop,
            faulty_modules['alignment_above_size_ignored']])
