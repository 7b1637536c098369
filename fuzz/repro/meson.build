repro_sources = files('adapter.c', 'brief.c', 'plan.c', 'standalone.c', 'template.c', 'text.c')

repro_texts = {
  'head': files('parts/head.inc'),
  'brief': files('parts/brief.inc'),
  'table': files(
    'parts/1-trace.inc',
    'parts/2-death.inc',
    'parts/3-blocks.inc',
    'parts/4-calls.inc',
    'parts/5-requests.inc',
    'parts/6-groups.inc',
    'parts/7-steps.inc',
    'parts/8-main.inc',
  ),
  'syscalls': files('../engine/syscalls.h', '../engine/syscalls.c'),
}
foreach name, texts : repro_texts
  repro_sources += custom_target(output: name + '_lines.h', input: texts, capture: true,
    command: [find_program('sed'), '-f', files('lines.sed'), '@INPUT@'])
endforeach

install_headers('../include/heapproof/replay.h', subdir: 'heapproof')
