cmocka = dependency('cmocka')

unit_tests = [
  'debug',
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
