# The template is compiled in, as a list of its bytes.
page_template = custom_target(input: 'page.html', output: 'page.html.inc', capture: true,
  command: ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'])

report_library = static_library('report', page_template,
  'findings.c', 'markup.c', 'measures.c', 'page.c', 'picture.c', 'progress.c', 'properties.c',
  'results.c', 'scales.c', 'scene.c', 'shading.c',
  dependencies: [harness_dep, dependency('jansson')])
report_dep = declare_dependency(link_with: report_library, dependencies: cc.find_library('m'))
