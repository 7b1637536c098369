subdir('allocators')

stress_loop = executable('stress-loop', 'stress_loop.c', dependencies: dependency('dl'),
                         override_options: faulty_plain)
test('stress_loop_passes_the_base', stress_loop, args: [faulty_modules['base'], '0.1'],
     suite: 'faulty')
test('stress_loop_finds_a_common_fault', find_program('sh'), suite: 'faulty',
     args: ['-c', '"$0" "$1" | grep "^found .* misaligned$"', stress_loop,
            faulty_modules['alignment_above_size_ignored']])

if have_libfuzzer and have_preload
  benchmark('harness-speed', find_program('harness-speed'), depends: all_programs, timeout: 0,
            args: [heapproof, stress_loop, record_library], verbose: true)
  foreach set, rows : faulty_rows
    if set != 'correct'
      modules = []
      foreach row : rows
        modules += row['module']
      endforeach
      benchmark('scoreboard-' + set, find_program('scoreboard'), depends: all_programs + modules,
                args: [heapproof, stress_loop, fs.parent(modules[0].full_path()),
                       files('..' / 'faulty' / set + '.tsv')], timeout: 0, verbose: true)
    endif
  endforeach
endif
