repro_traces = files('single.trace', 'bulk.trace', 'new-thread.trace')
repro_needs = [target_programs['lib']]

repro_logger = shared_module('logger', 'logger.c', c_args: '-D_GNU_SOURCE',
                             override_options: faulty_plain)
test('programs_make_the_executors_calls', find_program('same-calls'), suite: 'repro',
     args: [heapproof, repro_logger, repro_traces], depends: repro_needs, timeout: 120)

test('odd_input_stays_text', find_program('odd-input'), suite: 'repro', args: heapproof,
     depends: repro_needs, timeout: 120)
test('live_blocks_are_not_taken_for_a_leak', find_program('memory-limit'), suite: 'repro',
     args: [heapproof, faulty_modules['hostile_eats_memory']], depends: repro_needs, timeout: 120)
test('every_choice_of_parts_compiles', find_program('every-part'), suite: 'repro',
     args: [heapproof, cc.cmd_array()[-1], '48'], depends: repro_needs, timeout: 120)
if have_libfuzzer
  test('a_built_in_targets_program_builds_by_its_own_line', find_program('adapters'), suite: 'repro',
       args: [heapproof, meson.project_source_root(), meson.project_build_root(),
              files('../mutants/pool/handler_never_called.patch'), 'no_needless_failure',
              files('../../corpus/pool/regress/handler_never_called.trace')],
       depends: repro_needs, timeout: 120)
endif

same_failure = find_program('same-failure')
no_false_alarm = find_program('no-false-alarm')

# The tests take one row for each part of the program. The benchmarks take every row.
repro_sample = [
  'base', 'only_malloc_and_free',
  'alignment_above_size_ignored', 'calloc_product_wraps', 'bad_alignment_gives_enomem',
  'calloc_overflow_sets_no_errno', 'realloc_drops_usable_tail', 'cached_mapping_not_zeroed',
  'hostile_exits',
]
foreach set, rows : faulty_rows
  foreach row : rows
    if row['properties'] == []
      name = row['name'] + '_passes_the_programs'
      script = no_false_alarm
      arguments = [row['module'], ' '.join(row['options']), repro_traces, files('soak.trace')]
    elif have_libfuzzer
      name = row['name'] + '_fails_its_program'
      script = same_failure
      arguments = [faulty_modules['base'], row['module'], row['options']]
    else
      continue
    endif
    settings = {'args': [heapproof, arguments], 'depends': repro_needs, 'suite': 'repro',
                'timeout': 300}
    benchmark(name, script, kwargs: settings,
              env: {'OR_CRASH': 'no_crash' in row['properties'] ? 'yes' : ''})
    if row['name'] in repro_sample
      test(name, script, kwargs: settings)
    endif
  endforeach
endforeach
