import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Location } from 'vscode-languageserver'
import { TextDocument } from 'vscode-languageserver-textdocument'
import { inPackages, isFile } from '../../plugin/text/files.ts'
import type { File } from '../../plugin/text/tokens.ts'
import type { Cursor } from '../analysis/cursor.ts'
import { findMeaning, placesOf } from '../analysis/meaning.ts'
import type { Workspace } from '../workspace.ts'
import { rangeIn } from './ranges.ts'

/** A text's file on disk, and where in that it starts. */
interface Origin {
  path: string
  text: string
  start: number
}

/** three keeps each chunk as a template in a script of its own. */
function originOfChunk(chunk: File, importer: string): Origin | undefined {
  const script = join('three/src/renderers/shaders/ShaderChunk', `${chunk.name.slice(1, -1)}.glsl.js`)
  const path = [dirname(importer), process.cwd()].flatMap((folder) => inPackages(script, folder)).find(isFile)
  const text = path ? readFileSync(path, 'utf8') : ''
  const start = text.indexOf(chunk.text)
  return path && start >= 0 ? { path, text, start } : undefined
}

/** The file that the directive under the cursor brings in. */
function includedFile({ view, directive }: Cursor): File | undefined {
  const start = directive && view.extentOf(directive)[0]
  return view.compiled.input
    .map(({ file }) => file)
    .find(({ includedFrom }) => includedFrom?.file === view.file && includedFrom.offset === start)
}

export function findDefinition(cursor: Cursor, workspace: Workspace): Location[] | undefined {
  function locate({ file, offset }: { file: File; offset: number }): Location[] {
    const origin = file.path
      ? { path: file.path, text: file.text, start: 0 }
      : originOfChunk(file, cursor.view.file.path!)
    if (!origin) return []
    const uri = workspace.uriOf(origin.path)
    const start = origin.start + offset
    const { length } = /^\w*/.exec(file.text.slice(offset))![0]
    return [{ uri, range: rangeIn(TextDocument.create(uri, 'glsl', 0, origin.text), start, start + length) }]
  }

  const included = includedFile(cursor)
  if (included) return locate({ file: included, offset: 0 })
  const found = findMeaning(cursor)
  return found && placesOf(found).flatMap(locate)
}
