// An app that imports both forms of a shader with passes.
import { expect, test } from 'vitest'
import { bundlers } from '../plugin/bundle.ts'
import { createProject } from '../plugin/project.ts'
import { buffer, COUNTER, exportOf, from, image, input, paints, pngOf, texel } from './toy.ts'

export const FEEDBACK = `#iChannel0 "self"\n${paints(`${texel(0)} + 1. / 255.`)}`

export const FILES = {
  'toy.json': JSON.stringify(
    exportOf(
      image(`${texel(0)} / 255. + ${texel(1)}`, from('A'), input('texture', '/media/a/photo.png')),
      COUNTER.renderpass[1],
    ),
  ),
  'photo.png': pngOf([[100]]),
  'feedback.glsl': FEEDBACK,
  'main.js': `import { createPlayer } from 'unplugin-softshade/passes'
import toy from './toy.json?shadertoy'
import feedback from './feedback.glsl'
console.log([toy, feedback].map((one) => createPlayer(one, { width: 1, height: 1 }).render({ frame: 2 }).data[0]).join())`,
}

export function testImportsIn(...names) {
  test.each(names.map((name) => [name, bundlers[name]]))('in %s', async (_, bundle) => {
    const project = createProject(FILES)
    expect(await bundle(project)).toEqual([])
    expect(project.read('out/main.js')).not.toContain(project.root)
    expect(await project.node('out/main.js')).toMatchObject({ stdout: '103,3\n', stderr: '' })
    project.write('toy.json', JSON.stringify(exportOf(image('vec4(0)'), buffer('A', 'oops'))))
    await expect(bundle(project)).rejects.toThrow(/toy\.json#Buffer A:2:/)
  })
}
