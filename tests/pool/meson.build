# The pool in builds that differ from the library's own.
bare_sources = files(
  '../../src/layers/buffer.c',
  '../../src/layers/extents.c',
  '../../src/layers/first_level.c',
  '../../src/layers/pool.c',
  '../../src/layers/pool_chunks.c',
  '../../src/layers/pool_small.c',
)
plain = ['b_sanitize=none', 'b_coverage=false']

if host_machine.system() == 'linux' and host_machine.cpu_family() == 'x86_64'
  foreach bits : ['32', '64']
    # gcc's 32-bit code counts zeros with a libgcc routine, which lib32gcc-12-dev provides.
    link_args = ['-m' + bits, '-nostdlib', '-static', cc.get_id() == 'gcc' ? '-lgcc' : []]
    if cc.links('void _start(void) {}', args: link_args, name: bits + '-bit freestanding')
      test('pool-bare-' + bits,
        executable('bare-' + bits, 'bare.c', bare_sources,
          c_args: ['-m' + bits, '-ffreestanding', '-fno-stack-protector'], link_args: link_args,
          include_directories: allocator_includes, override_options: plain),
        suite: 'unit')
    endif
  endforeach
endif

# An ASan program, over the library as it is installed and over one that has ASan too.
asan = ['-fsanitize=address', '-fsanitize-recover=address']
if cc.links('int main(void) { return 0; }', args: asan, name: 'AddressSanitizer')
  foreach name, sources : {'library': [], 'sources': bare_sources}
    test('pool-guard-' + name,
      executable('guard-' + name, 'guard.c', sources, c_args: asan, link_args: asan,
        dependencies: [heapproof_dep, cmocka]),
      suite: 'unit')
  endforeach
endif
