project('heapproof', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'optimization=2', 'debug=true',
                    'warning_level=3'])

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
add_project_arguments(
  cc.get_supported_arguments('-Wconversion', '-Wshadow', '-Wstrict-prototypes',
                             '-Wmissing-prototypes', '-Wold-style-definition', '-Wundef',
                             '-Wvla', '-Wwrite-strings', '-Wformat=2'),
  language: 'c')

subdir('src')
subdir('fuzz')

# Declared here, so that it lands at the top of the build tree.
heapproof = executable('heapproof', command_sources, c_args: command_arguments,
  dependencies: [harness_dep, report_dep, dependency('jansson')], install: true)
meson.override_find_program('heapproof', heapproof)
install_man('docs/heapproof.1')

if get_option('tests') and not meson.is_subproject()
  subdir('tests')
endif
