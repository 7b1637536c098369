cmocka = dependency('cmocka')

unit_tests = [
  'debug',
  'arrays',
  'buffer',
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
