cmocka = dependency('cmocka')

unit_tests = [
  'debug',
  'arrays',
  'buffer',
  'edges',
  'heap',
  'heap_misuse',
  'os',
  'pool',
  'pool_core',
]
foreach name : unit_tests
  test(name, executable(name, name + '.c', dependencies: [heapproof_dep, cmocka]), suite: 'unit')
endforeach

if have_cpp
  test('containers', executable('containers', 'containers.cpp',
                                dependencies: [heapproof_dep, cmocka]), suite: 'unit')
endif

# The heap in an ASan program, over the library as it is installed and over one that has ASan too.
with_asan = ['-fsanitize=address']
if cc.links('int main(void) { return 0; }', args: with_asan, name: 'AddressSanitizer')
  foreach name, sources : {'heap_poison': [], 'heap_poison_sources': allocator_sources}
    test(name, executable(name, 'heap_poison.c', sources, c_args: with_asan, link_args: with_asan,
                          dependencies: [heapproof_dep, cmocka]), suite: 'unit')
  endforeach
endif
