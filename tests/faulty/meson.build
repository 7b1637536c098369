# Builds libNAME.so for each row of each table, and the tests that each row is what it says.
# A set is SET.tsv and its triggers, check/SET.c.
faulty_sets = ['first', 'second', 'third', 'correct']

# Faults that lie in an allocator of own/, and not in the base.
faulty_hosts = {
  'best_fit_unlinks_wrong_chunk': 'break_list',
  'break_increment_goes_negative': 'break_list',
  'break_passes_end_of_heap': 'break_list',
  'buddies_merge_past_top_order': 'buddy_system',
  'odd_tail_of_arena_listed_twice': 'buddy_system',
  'empty_blocks_share_an_address': 'unreadable_empty_blocks',
  'chunk_forgets_its_header': 'never_reuses_addresses',
  'address_cursor_wraps': 'never_reuses_addresses',
  'last_slots_lie_in_next_region': 'random_slots',
  'live_count_wraps_to_empty': 'random_slots',
  'long_run_clears_whole_first_word': 'lazy_commit',
  'middle_words_get_first_mask': 'lazy_commit',
  'refused_commit_stays_on_record': 'lazy_commit',
  'refused_table_keeps_new_size': 'side_table',
  'ring_head_rests_past_the_end': 'background_thread',
}

fs = import('fs')
# These replace malloc and limit the address space, which no sanitizer's run time survives.
faulty_plain = ['b_sanitize=none', 'b_lto=false', 'b_coverage=false']
faulty_module_args = ['-D_GNU_SOURCE', '-fno-builtin-malloc', '-fno-builtin-calloc',
                      '-fno-builtin-realloc', '-fno-builtin-free', '-fsemantic-interposition']
faulty_deps = [dependency('threads'), dependency('dl')]

# The linker takes from this archive only what a module's own source lacks.
faulty_base = static_library('faulty-base',
  'base/arena.c', 'base/default_heap.c', 'base/direct.c', 'base/exports.c', 'base/family.c',
  'base/heap.c', 'base/os.c', 'base/slab.c', 'base/span.c', 'base/thread.c',
  c_args: faulty_module_args, gnu_symbol_visibility: 'hidden', pic: true,
  override_options: faulty_plain)
faulty_exports = faulty_base.extract_objects('base/exports.c')

faulty_check = {
  'c_args': '-D_GNU_SOURCE',
  'include_directories': include_directories('../../fuzz/include', '../../src/include'),
  'dependencies': faulty_deps,
  'override_options': faulty_plain,
}
faulty_triggers = []
foreach set : faulty_sets
  faulty_triggers += 'check' / set + '.c'
endforeach
faulty_trigger = executable('faulty-trigger', 'check/trigger.c', 'check/library.c', faulty_triggers,
  export_dynamic: true, kwargs: faulty_check)
faulty_churn = executable('faulty-churn', 'check/churn.c', 'check/library.c', kwargs: faulty_check)

# For other tests. faulty_rows[SET] is a list of {name, properties, options, module}.
faulty_rows = {}
faulty_modules = {}
foreach set : faulty_sets
  rows = []
  foreach line : fs.read(set + '.tsv').strip().split('\n')
    if line.startswith('#')
      continue
    endif
    field = line.split('\t')
    assert(field.length() == 5, set + '.tsv: this row does not have five fields: ' + line)
    name = field[0]
    source = 'own' / faulty_hosts.get(name, name) + '.c'
    has_source = fs.is_file(source)
    is_chosen = not has_source or name in faulty_hosts
    module = shared_module(name, has_source ? source : [],
      objects: has_source ? [] : faulty_exports,
      link_args: ['-Wl,-z,nodelete'] + (is_chosen ? ['-Wl,--defsym=chosen_' + name + '=chosen'] : []),
      link_with: faulty_base, dependencies: faulty_deps, include_directories: 'base',
      c_args: faulty_module_args, gnu_symbol_visibility: 'hidden', override_options: faulty_plain)
    faulty_modules += {name: module}
    rows += {
      'name': name,
      'properties': field[1] == '-' ? [] : field[1].split(','),
      'options': field[2] == '-' ? [] : field[2].split(),
      'module': module,
    }
  endforeach
  faulty_rows += {set: rows}
endforeach

foreach set, rows : faulty_rows
  foreach row : rows
    name = row['name']
    modules = [faulty_modules['base'], row['module']]
    if set != 'correct'
      test(name + '_is_real', faulty_trigger, args: [name, ','.join(row['properties']), modules],
           suite: 'faulty')
      continue
    endif
    prefix = '--prefix' in row['options'] ? row['options'][1] : []
    test(name + '_is_sound', faulty_churn, args: [row['module'], prefix], suite: 'faulty')
    if name != 'base' and not fs.is_file('own' / name + '.c')
      test(name + '_is_unusual', faulty_trigger, args: [name, 'unusual', modules], suite: 'faulty')
    endif
  endforeach
endforeach
