libm = cc.find_library('m', required: false)
mimalloc = cc.find_library('mimalloc', has_headers: 'mimalloc.h', required: false)

# Each worker's subject, and the libraries that it needs. One that lacks any is left out.
subjects = {
  'floor': ['floor.c', []],
  'heap': ['heap.c', []],
  'pool': ['pool.c', []],
  'malloc': ['malloc.c', []],
  'malloc-by-mimalloc': ['malloc.c', [mimalloc]],
  'mimalloc': ['mimalloc.c', [mimalloc]],
  'jemalloc': ['jemalloc.c', [dependency('jemalloc', required: false)]],
  'tcmalloc': ['tcmalloc.c', [cc.find_library(':libtcmalloc_minimal.so.4', required: false)]],
}
if have_cpp
  subjects += {
    'boost': ['boost.cpp', [dependency('boost', required: false)]],
    'containers': ['containers.cpp', []],
  }
endif

worker_dep = declare_dependency(
  link_with: static_library('worker', 'worker.c', build_by_default: false),
  dependencies: [heapproof_dep, libm, dependency('threads')])

measured = have_preload ? [malloc_library, heapproof, record_library] : []
foreach name, subject : subjects
  found = true
  foreach need : subject[1]
    found = found and need.found()
  endforeach
  if found
    measured += executable('worker-' + name, 'subjects' / subject[0],
                           dependencies: [worker_dep, subject[1]], build_by_default: false)
  endif
endforeach

measured += [fs.copyfile('../../programs/workloads.sh'), fs.copyfile('worker-programs')]

allocator_bench = executable('allocator-bench', 'chart.c', 'main.c', 'page.c', 'plans.c',
  'table.c', 'traces.c', dependencies: [harness_dep, libm], build_by_default: false)
alias_target('bench-allocators', allocator_bench, measured)
benchmark('allocators', allocator_bench, depends: measured, timeout: 1200, verbose: true)
run_target('bench-allocators-docs', depends: measured,
           command: [allocator_bench, '--docs', meson.project_source_root() / 'docs'])
