cmocka = dependency('cmocka')

unit_tests = [
  'debug',
]
foreach name : unit_tests
  test(name, executable(name, name + '.c', dependencies: [heapproof_dep, cmocka]), suite: 'unit')
endforeach
