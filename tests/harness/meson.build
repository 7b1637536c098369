foreach name : ['contents', 'growth', 'ownership', 'traces']
  test(name, executable('harness-' + name, name + '.c', dependencies: [harness_dep, cmocka]),
       suite: 'harness', timeout: 120)
endforeach

fingerprints = executable('fingerprints', 'fingerprints.c', dependencies: harness_dep)
test('stored_inputs_decode_as_pinned', find_program('pinned'), suite: 'harness',
     args: [heapproof, fingerprints, meson.current_source_dir() / 'format-1'])

foreach name : fuzz_targets
  foreach folder : [name / 'seed', name / 'regress', 'recorded']
    if fs.is_dir(corpus_source / folder)
      test('replay_@0@_on_@1@'.format(fs.name(folder), name), heapproof, suite: 'corpus',
           args: ['replay', name, corpus_source / folder], depends: target_programs[name],
           timeout: 300)
    endif
  endforeach
endforeach

flawed = executable('flawed', 'flawed.c', dependencies: heapproof_fuzz_dep)
liar = executable('liar', 'liar.c', include_directories: harness_includes,
  dependencies: heapproof_replay_dep)
mistaken = executable('mistaken', 'mistaken.c', '../../examples/tiny/tiny.c',
  include_directories: '../../examples/tiny', dependencies: heapproof_fuzz_dep)
truncating = shared_module('truncating', 'truncating.c', c_args: '-D_GNU_SOURCE')
all_programs = [flawed, liar, mistaken, truncating, faulty_modules['hostile_crashes']]
foreach _, program : target_programs
  all_programs += program
endforeach

cases = [
  'bad_input_exits_2_with_the_cause',
  'a_trace_past_the_limit_is_refused',
  'the_commands_under_a_finding_run_as_printed',
  'a_promise_that_would_go_unchecked_is_refused',
  'a_fault_outside_the_steps_names_its_function',
  'absurd_answers_never_crash_the_harness',
  'replay_explains_in_the_words_of_the_file',
  'minimize_shrinks_and_leaves_the_file',
  'trouble_after_a_finding_names_its_file',
  'steps_that_make_no_call_are_no_hang',
  'live_blocks_are_not_taken_for_a_leak',
  'a_giant_call_is_not_retried_for_ever',
  'an_interrupt_keeps_what_shrinking_gained',
  'a_finding_that_cannot_be_saved_is_printed',
  'minimize_leaves_a_saved_finding',
]
if have_libfuzzer
  cases += [
    'a_stray_write_is_reported_at_its_line',
    'a_seed_fixes_a_run',
    'a_static_heap_is_held_to_its_promises_alone',
    'undefined_behaviour_is_reported_from_its_headline',
    'state_that_outlives_init_is_pointed_out',
    'a_clean_run_says_what_it_left_out',
    'merge_keeps_what_is_new_and_all_text',
    'keep_going_reports_each_fault_once',
    'a_corpus_may_be_a_text_trace',
    'what_does_not_replay_is_kept',
    'interrupted_runs_that_share_a_folder_lose_nothing',
    'an_ignored_finding_does_not_end_a_run',
    'an_interrupt_ends_a_long_trace',
  ]
endif
foreach name : cases
  test(name, find_program('command'), suite: 'command', depends: all_programs, timeout: 300,
       args: [name, heapproof, flawed, fs.parent(faulty_modules['base'].full_path())])
endforeach

if not have_libfuzzer
  subdir_done()
endif

parser_fuzzer = executable('parser-fuzzer', 'parser_fuzzer.c', text_trace_sources,
  c_args: instrument_arguments, link_args: fuzzer_link_arguments, dependencies: harness_dep)
test('the_parser_withstands_fuzzing', parser_fuzzer, suite: 'harness', timeout: 120,
     args: ['-seed=1', '-runs=20000', '-max_len=400', '-verbosity=0',
            '-seed_inputs=every-operation.expected'],
     workdir: meson.current_source_dir() / 'format-1')

# These count inputs, not seconds, and allow ten times what the slowest fault takes.
finds = {'suite': 'finds', 'depends': all_programs, 'timeout': 600}
flaws = [
  'aligned', 'no_overlap', 'in_bounds', 'contents_kept', 'zeroed', 'size_honoured', 'clean_failure',
  'lists_intact-class', 'lists_intact-cycle', 'nothing_lost-free', 'nothing_lost-destroy',
  'no_needless_failure-fetch', 'no_needless_failure-handler', 'bounded_growth',
  'misuse_reported-missed', 'misuse_reported-false', 'no_crash', 'no_hang',
]
foreach flaw : flaws
  # A small floor, since a leak of small blocks is slow to reach the real one under ASan.
  test(flaw, find_program('finds'), env: {'FLAW': flaw}, kwargs: finds,
       args: [heapproof, flaw.split('-')[0], '20000', flawed, '--growth-floor', '16'])
endforeach
test('no_flaw', find_program('finds'), args: [heapproof, '-', '3000', flawed], kwargs: finds)

foreach set, rows : faulty_rows
  foreach row : rows
    clean = row['properties'].length() == 0
    clean_runs = row['name'] == 'guard_pages' ? '300' : '1500' # its every call is a system call
    # Where a fault damages the heap, what breaks first depends on what lies nearby.
    damages = 'no_crash' in row['properties'] and row['properties'].length() > 1
    right = row['properties'] + (damages ? ['in_bounds', 'no_overlap', 'contents_kept'] : [])
    test(row['name'], find_program('finds'), kwargs: finds,
         args: [heapproof, clean ? '-' : ','.join(right), clean ? clean_runs : '400000',
                '--lib', row['module'], row['options'],
                row['name'] == 'hostile_eats_memory' ? ['--memory', '256'] : []])
  endforeach
endforeach
test('glibc', find_program('finds'), kwargs: finds,
     args: [heapproof, '-', '3000', '--lib', 'libc.so.6', '--threads'])
if have_preload
  test('drop_in', find_program('finds'), kwargs: finds,
       args: [heapproof, '-', '5000', '--lib', malloc_library, '--threads', '--strict'])
endif
