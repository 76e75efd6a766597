// What `/register` must do, whichever Node runs it.
import { expect, test } from 'vitest'
import { createProject, frag, run } from './project.ts'

const FILES = {
  'a.frag': frag('#include "@/k.glsl"'),
  'why?/b.shader': frag(''),
  'lib/k.glsl': 'const float K = .2;',
  'softshade.config.js': `export default {
  alias: { '@': 'lib' },
  include: /\\.(frag|shader)$/,
  onComplete: async (source) => source.replace('.2', '.4'),
}`,
}
const REPORT = "console.log(a.name, /K = .*/.exec(source)[0], b.name, raw.includes('#include'))"
const REPORTED = 'a.frag K = .4; why?/b.shader true\n'
const FLAGS = ['--import', 'unplugin-softshade/register']

export function testRegister(findNode) {
  async function runIn(files, args, variables) {
    const { root } = createProject(files).withFixture('include')
    return run(await findNode(), args, root, variables)
  }

  test('/register serves import', async () => {
    const main = `import { glsl } from 'unplugin-softshade'
import a, { source } from './a.frag'
import raw from './a.frag?raw'
import b from './why%3F/b.shader'
${REPORT}
console.log(glsl.source\`#include "@/k"\`)`
    expect(await runIn({ ...FILES, 'main.js': main }, [...FLAGS, 'main.js'])).toMatchObject({
      stdout: `${REPORTED}const float K = .4;\n`,
      stderr: '',
    })
  })

  test('/register serves require, also from NODE_OPTIONS, and leaves CommonJS as it is', async () => {
    const main = `const { default: a, source } = require('./a.frag')
const raw = require('./a.frag?raw').default
const b = require('./why?/b.shader').shader
${REPORT}
console.log(require('./package.json').type, __filename in require.cache)`
    expect(
      await runIn({ ...FILES, 'main.cjs': main }, ['main.cjs'], { NODE_OPTIONS: FLAGS.join(' ') }),
    ).toMatchObject({ stdout: `${REPORTED}module true\n`, stderr: '' })
  })

  test.each([
    ['an import', { 'main.js': "import './typo.frag'" }, 'tone.glsl:4:10: error'],
    ['a require', { 'main.cjs': "require('./typo.frag')" }, 'tone.glsl:4:10: error'],
    [
      'its options',
      { 'main.js': '', 'softshade.config.js': 'export default { nope: 1 }' },
      'unknown option `nope`',
    ],
    ['a thread that ends', { 'main.js': '', 'softshade.config.js': 'process.exit()' }, 'has ended'],
  ])('/register reports the fault of %s', async (_, files, message) => {
    expect(await runIn(files, [...FLAGS, Object.keys(files)[0]])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    })
  })
}
