record_subject = executable('subject', 'subject.c', dependencies: threads,
                            include_directories: harness_includes,
                            override_options: preload_options)
static_subject = executable('static-subject', 'subject.c', dependencies: threads,
                            include_directories: harness_includes,
                            link_args: '-static', override_options: preload_options)
wrapper = shared_module('wrapper', 'wrapper.c', override_options: preload_options)
replayers = [target_programs['pool'], target_programs['debug'], target_programs['stack']]
record_test = find_program('run')
foreach name : [
  'every_call_has_its_form',
  'sizes_are_written_exactly',
  'threads_give_a_valid_order',
  'children_have_blocks_of_their_own',
  'streams_options_and_status_are_the_programs',
  'a_crash_keeps_the_trace',
  'a_signal_reaches_the_program',
  'it_stops_at_its_limits_and_says_so',
  'a_hangup_reaches_the_program',
  'other_preloads_and_file_systems_do_no_harm',
  'an_old_trace_is_kept_until_the_new_one_is_whole',
  'lack_of_memory_is_named_and_keeps_the_trace',
  'a_damaged_log_is_named_and_keeps_the_trace',
  'what_cannot_be_recorded_is_refused',
]
  test(name, record_test, args: [heapproof, record_subject, static_subject, wrapper, name],
       depends: [record_library, replayers], suite: 'record', timeout: 120)
endforeach
